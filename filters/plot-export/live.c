#include "plot-export/live.h"

#include "base/clock.h"

#include <sys/timerfd.h>
#include <unistd.h>

/* Input waits while a figure is drawn, so drawing gets no more than a fifth of the time. */
#define SHORTEST_REST 0.2
#define REST_PER_SECOND_OF_DRAWING 4

static bool redraw(Sender *timer, Error *err) {
    Live *live = (Live *)timer;
    uint64_t rings;
    if (read(timer->watch.fd, &rings, sizeof rings) < 0) {
        return FAIL_SYSTEM(err, "reading a timer");
    }
    double began = clock_seconds();
    bool ok = exporter_redraw(live->exporter, live->history, err);
    double now = clock_seconds();
    live->due = now + fmax(SHORTEST_REST, REST_PER_SECOND_OF_DRAWING * (now - began));
    live->stale = false;
    return ok;
}

static bool start(Live *live, const Stage *stage, Error *err) {
    int fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
    if (fd < 0) {
        return FAIL_SYSTEM(err, "making a timer");
    }
    live->timer = (Sender){.watch = {.fd = fd, .events = POLLIN}, .tend = redraw};
    live->history = &stage->opening;
    live->due = clock_seconds();
    inlet_tend(stage->inlet, &live->timer);
    return true;
}

bool live_notice(Live *live, const Stage *stage, const Frame *frame, Error *err) {
    if (frame->kind == FRAME_OPEN) {
        return start(live, stage, err);
    }
    bool brings_data = frame->kind == FRAME_ROWS || frame->kind == FRAME_SAMPLES;
    if (!brings_data || frame->stream != live->exporter->stream || live->stale) {
        return true;
    }
    live->stale = true;
    struct itimerspec when = {.it_value = {(time_t)live->due, (long)(fmod(live->due, 1) * 1e9)}};
    return timerfd_settime(live->timer.watch.fd, TFD_TIMER_ABSTIME, &when, NULL) == 0 ||
           FAIL_SYSTEM(err, "setting a timer");
}

void live_free(Live *live) {
    if (live->timer.tend) {
        close(live->timer.watch.fd);
    }
}
