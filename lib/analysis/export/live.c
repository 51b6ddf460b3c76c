#include "analysis/export/live.h"

#include "base/clock.h"

/* Input waits while a figure is drawn, so drawing gets no more than a fifth of the time. */
#define SHORTEST_REST 0.2
#define REST_PER_SECOND_OF_DRAWING 4

static bool redraw(void *context, Error *err) {
    Live *live = context;
    double began = clock_seconds();
    bool ok = exporter_redraw(live->exporter, &live->stage->opening, err);
    double now = clock_seconds();
    live->due = now + fmax(SHORTEST_REST, REST_PER_SECOND_OF_DRAWING * (now - began));
    live->stale = false;
    return ok;
}

bool live_notice(Live *live, const Stage *stage, const Frame *frame, Error *err) {
    if (frame->kind == FRAME_OPEN) {
        live->stage = stage;
        live->due = clock_seconds();
        live->alarm = alarm_new(stage->inlet, redraw, live, err);
        return live->alarm != NULL;
    }
    bool brings_data = frame->kind == FRAME_ROWS || frame->kind == FRAME_SAMPLES;
    if (brings_data && frame->stream == live->exporter->stream && !live->stale) {
        live->stale = true;
        alarm_set(live->alarm, live->due);
    }
    return true;
}

void live_free(Live *live) {
    alarm_free(live->alarm);
}
