#include "formats/live/live_recording.h"

#include "cli/report.h"
#include "formats/row_time.h"

static const double LAG_SECONDS = 2;

static void check_punctual(LiveRecording *live, const Table *events) {
    if (!live->warned && mark_precedes(row_time(events, 0), live->promised)) {
        WARN("%s: events come over %g s after their samples, so results may differ from a replay's",
             live->recording.reader.name, LAG_SECONDS);
        live->warned = true;
    }
}

Frame live_recording_gap(LiveRecording *live) {
    Frame frame = stream_frame(live->recording.event_stream, FRAME_GAP);
    frame.text = live->event_gap;
    live->event_gap = NULL;
    return frame;
}

static bool next(Reader *reader, Frame *frame, Error *err) {
    LiveRecording *live = (LiveRecording *)reader;
    if (live->event_gap != NULL) {
        *frame = live_recording_gap(live);
        return true;
    }
    if (!live->next_in_order(reader, frame, err)) {
        return false;
    }
    if (frame->kind == FRAME_MARK) {
        frame->mark.time -= LAG_SECONDS;
        live->promised = frame->mark;
    } else if (frame->kind == FRAME_ROWS) {
        check_punctual(live, frame->table);
    }
    return true;
}

bool live_recording_start(LiveRecording *live, bool clocks, Error *err) {
    Recording *recording = &live->recording;
    if (!recording_start(recording, err)) {
        return false;
    }
    if (clocks && recording->has_events) {
        table_add_column(&recording->event_stream->table, CLOCK_COLUMN, "");
    }
    live->next_in_order = recording->reader.next;
    recording->reader.next = next;
    recording->reader.opening.live = true;
    return true;
}
