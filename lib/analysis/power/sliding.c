#include "analysis/power/sliding.h"

#include "base/memory.h"
#include "cli/report.h"

/* Neighbouring windows share most of what a wavelet reaches, so this many seconds of them are
 * measured with one transform. */
static const double SHARED_SECONDS = 1;
/* Up to this many steps from zero, a double tells times apart with room to spare. */
static const double MAX_STEPS = 0x1p48;

bool sliding_start(Sliding *sliding, Stage *stage, const PowerSettings *settings,
                   const Signal *signal, Error *err) {
    bool shares = settings->method == METER_MORLET || settings->method == METER_HILBERT;
    double together = floor(SHARED_SECONDS / fmax(settings->every, 1 / signal->rate) + 1e-9);
    sliding->next = (WindowSeries){
        .window = settings->window,
        .step = settings->every,
        .count = shares && together > 1 ? (size_t)fmin(together, INT32_MAX) : 1,
    };
    Sheet *sheet = &sliding->sheet;
    table_add_column(&sheet->table, "time", "s");
    table_add_column(&sheet->table, CLOCK_COLUMN, "");
    if (!gauge_init(&sliding->gauge, settings, signal, &sliding->next, 1, err)) {
        return false;
    }
    sliding->readings = NEW(Reading, sliding->next.count * gauge_reading_count(&sliding->gauge));
    return sheet_init(sheet, stage, settings, &sheet->table, err) &&
           sheet_open(sheet, stage, &sliding->gauge, err);
}

void sliding_free(Sliding *sliding) {
    gauge_free(&sliding->gauge);
    sheet_free(&sliding->sheet);
    free(sliding->readings);
}

static bool begin_stretch(Sliding *sliding, Error *err) {
    const TapeStretch *stretch = gauge_stretch(&sliding->gauge);
    WindowSeries *next = &sliding->next;
    next->clock = stretch->clock;
    next->first = floor((stretch->origin - next->window.from) / next->step) - 1;
    if (!(fabs(next->first) < MAX_STEPS)) {
        return FAIL(err, "times near %g s are too coarse for steps of %g s; raise --every",
                    stretch->origin - next->window.from, next->step);
    }
    while (gauge_locate(&sliding->gauge, stretch, next, 0).from < 0) {
        next->first++;
    }
    return true;
}

/* Whether the stretch so far has window i of the next series, and `after` rows more. */
static bool has_window(const Sliding *sliding, size_t i, double after) {
    const TapeStretch *stretch = gauge_stretch(&sliding->gauge);
    Interval rows = gauge_locate(&sliding->gauge, stretch, &sliding->next, i);
    return rows.to + after <= (double)span_length(stretch->rows);
}

static bool measure(Sliding *sliding, Stage *stage, size_t count, Error *err) {
    WindowSeries series = sliding->next;
    series.count = count;
    sliding->next.first += (double)count;
    gauge_measure(&sliding->gauge, &series, sliding->readings);
    for (size_t i = 0; i < count; i++) {
        const Reading *readings = sliding->readings + i * gauge_reading_count(&sliding->gauge);
        sliding->sheet.row[0] = series_time(&series, i);
        sliding->sheet.row[1] = (double)series.clock;
        if (!sheet_add(&sliding->sheet, stage, 0, readings, NULL, err)) {
            return false;
        }
    }
    return true;
}

bool sliding_flow(Sliding *sliding, Stage *stage, Block block, Error *err) {
    size_t count = sliding->next.count;
    while (block.count > 0) {
        bool fresh = !sliding->gauge.in_stretch;
        if (!gauge_record(&sliding->gauge, &block, 0, err) ||
            (fresh && !begin_stretch(sliding, err))) {
            return false;
        }
        while (has_window(sliding, count - 1, sliding->gauge.reach.after)) {
            if (!measure(sliding, stage, count, err)) {
                return false;
            }
        }
    }
    return sheet_flush(&sliding->sheet, stage, err);
}

bool sliding_finish_stretch(Sliding *sliding, Stage *stage, Error *err) {
    sliding->gauge.in_stretch = false;
    while (sliding->gauge.stretch_count > 0 && has_window(sliding, 0, 0)) {
        size_t count = sliding->next.count;
        while (!has_window(sliding, count - 1, 0)) {
            count--;
        }
        if (!measure(sliding, stage, count, err)) {
            return false;
        }
    }
    return sheet_flush(&sliding->sheet, stage, err);
}

void sliding_drain(const Sliding *sliding) {
    sheet_warn_if_blank(&sliding->sheet);
    if (sliding->sheet.table.rows_before == 0) {
        WARN(
            "no window fits within an unbroken stretch of the signal; shorten --window or --every");
    }
}
