#include "stream/pace.h"

#include "base/clock.h"
#include "base/interrupt.h"
#include "stream/wait.h"

#include <time.h>

bool pace_wait(Stage *stage, double due, Error *err) {
    if (!outlet_flush(stage->outlet, err)) {
        return false;
    }
    for (double left; (left = due - clock_seconds()) > 0 && !interrupt_requested();) {
        /* link_wait counts whole milliseconds, so the last of them is slept. */
        bool ready;
        if (left < 1e-3) {
            nanosleep(&(struct timespec){.tv_nsec = (long)(left * 1e9)}, NULL);
        } else if (!link_wait(-1, (int)(1e3 * fmin(left, 1)), outlet_sender(stage->outlet), &ready,
                              err)) {
            return false;
        }
    }
    outlet_note_rig(stage->outlet, (RigStatus){clock_calendar() - fmax(0, clock_seconds() - due)});
    return true;
}
