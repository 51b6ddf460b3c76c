#include "bandpower/sliding.h"

#include "base/memory.h"
#include "cli/report.h"

/* Neighbouring windows share most of what a wavelet reaches, so this many seconds of them are
 * measured with one transform. */
static const double SHARED_SECONDS = 1;
/* Up to this many steps from zero, a double tells times apart with room to spare. */
static const double MAX_STEPS = 0x1p48;

bool sliding_start(Sliding *sliding, Stage *stage, const PowerSettings *settings,
                   const Signal *signal, Error *err) {
    bool shares = settings->method == ESTIMATOR_MORLET || settings->method == ESTIMATOR_HILBERT;
    double together = floor(SHARED_SECONDS / fmax(settings->every, 1 / signal->rate) + 1e-9);
    sliding->next = (WindowSeries){
        .window = settings->window,
        .step = settings->every,
        .count = shares && together > 1 ? (size_t)fmin(together, INT32_MAX) : 1,
    };
    PowerTable *power_table = &sliding->power_table;
    table_add_column(&power_table->table, "time", "s");
    table_add_column(&power_table->table, CLOCK_COLUMN, "");
    if (!sampler_init(&sliding->sampler, settings, signal, &sliding->next, 1, err)) {
        return false;
    }
    sliding->readings =
        NEW(Reading, sliding->next.count * sampler_reading_count(&sliding->sampler));
    return power_table_init(power_table, stage, settings, &power_table->table, err) &&
           power_table_open(power_table, stage, &sliding->sampler, err);
}

void sliding_free(Sliding *sliding) {
    sampler_free(&sliding->sampler);
    power_table_free(&sliding->power_table);
    free(sliding->readings);
}

static bool begin_stretch(Sliding *sliding, Error *err) {
    const RingStretch *stretch = sampler_stretch(&sliding->sampler);
    WindowSeries *next = &sliding->next;
    next->clock = stretch->clock;
    next->first = floor((stretch->origin - next->window.from) / next->step) - 1;
    if (!(fabs(next->first) < MAX_STEPS)) {
        return FAIL(err, "times near %g s are too coarse for steps of %g s; raise --every",
                    stretch->origin - next->window.from, next->step);
    }
    while (sampler_locate(&sliding->sampler, stretch, next, 0).from < 0) {
        next->first++;
    }
    return true;
}

/* Whether the stretch so far has window i of the next series, and `after` rows more. */
static bool has_window(const Sliding *sliding, size_t i, double after) {
    const RingStretch *stretch = sampler_stretch(&sliding->sampler);
    Interval rows = sampler_locate(&sliding->sampler, stretch, &sliding->next, i);
    return rows.to + after <= (double)span_length(stretch->rows);
}

static bool measure(Sliding *sliding, Stage *stage, size_t count, Error *err) {
    WindowSeries series = sliding->next;
    series.count = count;
    sliding->next.first += (double)count;
    sampler_measure(&sliding->sampler, &series, sliding->readings);
    for (size_t i = 0; i < count; i++) {
        const Reading *readings = sliding->readings + i * sampler_reading_count(&sliding->sampler);
        sliding->power_table.row[0] = series_time(&series, i);
        sliding->power_table.row[1] = (double)series.clock;
        if (!power_table_add(&sliding->power_table, stage, 0, readings, NULL, err)) {
            return false;
        }
    }
    return true;
}

bool sliding_flow(Sliding *sliding, Stage *stage, Block block, Error *err) {
    size_t count = sliding->next.count;
    while (block.count > 0) {
        bool fresh = !sliding->sampler.in_stretch;
        if (!sampler_record(&sliding->sampler, &block, 0, err) ||
            (fresh && !begin_stretch(sliding, err))) {
            return false;
        }
        while (has_window(sliding, count - 1, sliding->sampler.reach.after)) {
            if (!measure(sliding, stage, count, err)) {
                return false;
            }
        }
    }
    return power_table_flush(&sliding->power_table, stage, err);
}

bool sliding_finish_stretch(Sliding *sliding, Stage *stage, Error *err) {
    sliding->sampler.in_stretch = false;
    while (sliding->sampler.stretch_count > 0 && has_window(sliding, 0, 0)) {
        size_t count = sliding->next.count;
        while (!has_window(sliding, count - 1, 0)) {
            count--;
        }
        if (!measure(sliding, stage, count, err)) {
            return false;
        }
    }
    return power_table_flush(&sliding->power_table, stage, err);
}

void sliding_drain(const Sliding *sliding) {
    power_table_warn_if_blank(&sliding->power_table);
    if (sliding->power_table.table.rows_before == 0) {
        WARN(
            "no window fits within an unbroken stretch of the signal; shorten --window or --every");
    }
}
