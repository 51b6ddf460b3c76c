#include "monitor/watcher.h"

#include "base/clock.h"
#include "monitor/rig_state.h"
#include "stream/coroutine.h"
#include "stream/inlet.h"
#include "stream/transport.h"

enum { RETRY_MS = 500, FRAMES_A_TURN = 64 };

static bool read_recording(WatchedRig *rig, const Receiver *receiver, Inlet *inlet, Error *err) {
    Frame frame;
    const bool opened = inlet_next(inlet, &frame, err);
    /* A rig goes on offering a closed stream until a reader has taken it, and then exits, even in
     * the middle of an offer. */
    if (rig->link == LINK_CLOSED && receiver->stream_id == rig->stream_id) {
        return true;
    }
    if (!opened) {
        return false;
    }
    rig_facts_free(&rig->facts);
    rig->link = LINK_OPEN;
    rig->stream_id = receiver->stream_id;
    rig->since = clock_seconds();
    for (size_t count = 1; inlet_next(inlet, &frame, err); count++) {
        if (frame.kind == FRAME_CLOSE) {
            return true;
        }
        if ((frame.kind == FRAME_ROWS && !inlet_rows(inlet, frame.table, err)) ||
            !rig_facts_add(&rig->facts, &frame, rig->rules, rig->draws, err) ||
            (count % FRAMES_A_TURN == 0 && !coroutine_yield())) {
            break;
        }
    }
    return false;
}

void watch_rig(void *watched) {
    WatchedRig *rig = watched;
    bool ready;
    Error err = {0};
    do {
        Receiver *receiver = receiver_open(rig->endpoint, &err);
        Inlet *inlet = receiver ? inlet_new(receiver) : NULL;
        rig->link = inlet && read_recording(rig, receiver, inlet, &err) ? LINK_CLOSED : LINK_BROKEN;
        rig->failure = err;
        inlet_free(inlet);
    } while (coroutine_wait(-1, RETRY_MS, &ready, &err));
}
