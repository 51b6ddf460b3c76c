#include "frames/watch.h"

#include "base/clock.h"
#include "base/limits.h"
#include "base/memory.h"
#include "base/thread.h"
#include "frames/stream_counts.h"

#include <inttypes.h>
#include <poll.h>
#include <unistd.h>

enum { INTERVAL_MS = 1000 };

/* A sample's lag is the time of its arrival less its own time. The two clocks have no common zero,
 * so the least lag so far stands for no delay. */
typedef struct {
    uint64_t rows; /* at the last report, as are the bytes */
    uint64_t bytes;
    size_t clock_count;
    double least_lag;
    double worst_delay; /* since the last report */
} Pace;

struct Watch {
    pthread_t thread;
    int stop_wakeup;
    Page page;
    double started;
    double reported;

    pthread_mutex_t lock; /* guards the rest */
    StreamCounts counts;
    Pace paces[MAX_STREAMS];
    Error failure;
};

static void time_block(Pace *pace, const StreamCount *stream) {
    double lag = clock_seconds() - stream->end_time;
    pace->least_lag = pace->clock_count == stream->clock_count ? fmin(pace->least_lag, lag) : lag;
    pace->clock_count = stream->clock_count;
    pace->worst_delay = fmax(pace->worst_delay, lag - pace->least_lag);
}

bool watch_add(Watch *watch, const Frame *frame, Error *err) {
    pthread_mutex_lock(&watch->lock);
    const StreamCount *stream = stream_counts_add(&watch->counts, frame);
    if (frame->kind == FRAME_SAMPLES) {
        time_block(&watch->paces[stream - watch->counts.streams], stream);
    }
    bool ok = watch->failure.kind == ERROR_NONE;
    if (!ok) {
        *err = watch->failure;
    }
    pthread_mutex_unlock(&watch->lock);
    return ok;
}

static void report_stream(Watch *watch, const StreamCount *stream, Pace *pace, double now) {
    OWNED_BY(buffer_free) Buffer timing = {0};
    if (stream->signal && stream->rows > 0) {
        bool silent = stream->rows == pace->rows;
        double delay = silent ? now - stream->end_time - pace->least_lag : pace->worst_delay;
        buffer_printf(&timing, "%12.3f %9.1f", stream->end_time, delay * 1e3);
    } else {
        buffer_printf(&timing, "%12s %9s", "-", "-");
    }
    double seconds = now - watch->reported;
    page_line(&watch->page, "%8.1f %12" PRIu64 " %10.1f %8.3f %s %5" PRIu64 "  %s",
              now - watch->started, stream->rows, (double)(stream->rows - pace->rows) / seconds,
              (double)(stream->bytes - pace->bytes) / seconds / 1e6, buffer_text(&timing),
              stream->gap_count, stream->name);
    pace->rows = stream->rows;
    pace->bytes = stream->bytes;
    pace->worst_delay = 0;
}

/* The lines are written outside the lock, so that a stopped terminal does not hold up the stream.
 */
static void report(Watch *watch) {
    pthread_mutex_lock(&watch->lock);
    double now = clock_seconds();
    for (size_t i = 0; i < watch->counts.names.count; i++) {
        report_stream(watch, &watch->counts.streams[i], &watch->paces[i], now);
    }
    watch->reported = now;
    pthread_mutex_unlock(&watch->lock);
    Error err;
    if (!page_flush(&watch->page, &err)) {
        pthread_mutex_lock(&watch->lock);
        watch->failure = err;
        pthread_mutex_unlock(&watch->lock);
    }
}

static void *keep_reporting(void *context) {
    Watch *watch = context;
    page_line(&watch->page, "%8s %12s %10s %8s %12s %9s %5s  %s", "elapsed", "rows", "rows/s",
              "MB/s", "time", "delay/ms", "gaps", "stream");
    for (bool last = false; !last;) {
        last = poll(&(struct pollfd){watch->stop_wakeup, POLLIN, 0}, 1, INTERVAL_MS) > 0;
        report(watch);
    }
    return NULL;
}

static void watch_free(Watch *watch) {
    close(watch->stop_wakeup);
    page_free(&watch->page);
    stream_counts_free(&watch->counts);
    pthread_mutex_destroy(&watch->lock);
    free(watch);
}

Watch *watch_start(bool aside, Error *err) {
    Watch *watch = NEW(Watch, 1);
    watch->page = page_new(aside);
    watch->started = watch->reported = clock_seconds();
    pthread_mutex_init(&watch->lock, NULL);
    if (!wakeup_open(&watch->stop_wakeup, err) ||
        !thread_start(&watch->thread, keep_reporting, watch, err)) {
        watch_free(watch);
        return NULL;
    }
    return watch;
}

void watch_stop(Watch *watch) {
    if (watch) {
        wakeup_send(watch->stop_wakeup);
        pthread_join(watch->thread, NULL);
        watch_free(watch);
    }
}
