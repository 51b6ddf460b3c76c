/* Windows on a recording's clock. */
#pragma once

#include "epochs/readings.h"
#include "epochs/settings.h"

/* Windows of one length, the i-th of them set at the time anchor + (first + i) * step. */
typedef struct {
    int64_t clock;
    double anchor;
    Interval window; /* in seconds from each time */
    double step;
    double first;
    size_t count;
} WindowSeries;

typedef enum { WINDOW_MAIN, WINDOW_BASELINE, WINDOW_KINDS } WindowKind;

/* What a measure is asked for at one go. */
typedef struct {
    WindowKind kind;
    WindowSeries series;
    EpochStatus failure;  /* where it is known that none of it can be measured */
    double baseline_lead; /* seconds from the end of the row's baseline to its event */
} EpochWindows;

/* The time of window i, before the window's own offset. */
static inline double series_time(const WindowSeries *series, size_t i) {
    return series->anchor + decimal_multiple(series->first + (double)i, series->step);
}
