#include "epochs/sliding.h"

#include "base/memory.h"

/* Neighbouring windows share most of what a wavelet reaches, so this many seconds of them are
 * measured with one transform. */
static const double SHARED_SECONDS = 1;
/* Up to this many steps from zero, a double tells times apart with room to spare. */
static const double MAX_STEPS = 0x1p48;

void sliding_init(Sliding *sliding, Cutter *cutter, const Signal *signal) {
    const EpochSettings *settings = cutter->settings;
    double together = floor(SHARED_SECONDS / fmax(settings->every, 1 / signal->rate) + 1e-9);
    bool shares = cutter->measure->shares_work && together > 1;
    sliding->cutter = cutter;
    sliding->next = (WindowSeries){.window = settings->window,
                                   .step = settings->every,
                                   .count = shares ? (size_t)fmin(together, INT32_MAX) : 1};
    table_add_column(&sliding->times, "time", "s");
    table_add_column(&sliding->times, CLOCK_COLUMN, "");
    table_add_rows(&sliding->times, 1);
}

void sliding_free(Sliding *sliding) {
    table_free(&sliding->times);
}

static bool begin_stretch(Sliding *sliding, Error *err) {
    const Sampler *sampler = &sliding->cutter->sampler;
    const RingStretch *stretch = sampler_stretch(sampler);
    WindowSeries *next = &sliding->next;
    next->clock = stretch->clock;
    next->first = floor((stretch->origin - next->window.from) / next->step) - 1;
    if (!(fabs(next->first) < MAX_STEPS)) {
        return FAIL(err, "times near %g s are too coarse for steps of %g s; raise --every",
                    stretch->origin - next->window.from, next->step);
    }
    while (sampler_locate(sampler, stretch, next, 0).from < 0) {
        next->first++;
    }
    return true;
}

/* Whether the stretch so far has window i of the next series, and `after` rows more. */
static bool has_window(const Sliding *sliding, size_t i, double after) {
    const Sampler *sampler = &sliding->cutter->sampler;
    const RingStretch *stretch = sampler_stretch(sampler);
    Interval rows = sampler_locate(sampler, stretch, &sliding->next, i);
    return rows.to + after <= (double)span_length(stretch->rows);
}

static bool measure(Sliding *sliding, size_t count, Error *err) {
    EpochWindows epoch = {WINDOW_MAIN, sliding->next};
    epoch.series.count = count;
    sliding->next.first += (double)count;
    OWNED Readings *readings = cutter_read(sliding->cutter, &epoch);
    for (size_t i = 0; i < count; i++) {
        sliding->times.columns[0].cells[0] = series_time(&epoch.series, i);
        sliding->times.columns[1].cells[0] = (double)epoch.series.clock;
        if (!cutter_write(sliding->cutter, &(EpochRow){&sliding->times, 0, {readings}, i}, err)) {
            return false;
        }
    }
    return true;
}

bool sliding_take_block(Sliding *sliding, Block block, Error *err) {
    Sampler *sampler = &sliding->cutter->sampler;
    size_t count = sliding->next.count;
    while (block.count > 0) {
        bool fresh = !sampler->in_stretch;
        if (!sampler_record(sampler, &block, 0, err) || (fresh && !begin_stretch(sliding, err))) {
            return false;
        }
        while (has_window(sliding, count - 1, sampler->needs.reach.after)) {
            if (!measure(sliding, count, err)) {
                return false;
            }
        }
    }
    return result_table_flush(&sliding->cutter->results, err);
}

bool sliding_finish_stretch(Sliding *sliding, Error *err) {
    while (sliding->cutter->sampler.stretch_count > 0 && has_window(sliding, 0, 0)) {
        size_t count = sliding->next.count;
        while (!has_window(sliding, count - 1, 0)) {
            count--;
        }
        if (!measure(sliding, count, err)) {
            return false;
        }
    }
    return result_table_flush(&sliding->cutter->results, err);
}
