/* One column's values in one group, and the statistics that summarize offers of them. */
#pragma once

#include "base/error.h"
#include "stats/moments.h"

typedef enum {
    STATISTIC_N,
    STATISTIC_MEAN,
    STATISTIC_SD,
    STATISTIC_SEM,
    STATISTIC_MEDIAN,
    STATISTIC_SUM,
    STATISTIC_MIN,
    STATISTIC_MAX,
    STATISTIC_CUMSUM, /* the mean, which the summary then adds up from row to row */
    STATISTIC_COUNT,
} Statistic;

/* Starts as {0}. */
typedef struct {
    Moments moments;
    double *values; /* kept only for the median */
    size_t capacity;
} Accumulator;

const char *statistic_name(Statistic statistic);
CHECKED bool statistic_parse(const char *name, Statistic *statistic, Error *err);

void accumulator_keep(Accumulator *accumulator, double value);

/* Missing and infinite values are left out. */
static inline void accumulator_add(Accumulator *accumulator, double value, bool keep) {
    if (isfinite(value)) {
        if (keep) {
            accumulator_keep(accumulator, value);
        }
        moments_add(&accumulator->moments, value);
    }
}

/* NAN where there are too few values. */
double accumulator_statistic(Accumulator *accumulator, Statistic statistic);
void accumulator_free(Accumulator *accumulator);
