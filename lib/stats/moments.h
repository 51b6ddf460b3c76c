/* Count, mean, spread and range of values that arrive one at a time. Starts as {0}. */
#pragma once

#include <math.h>
#include <stddef.h>

typedef struct {
    size_t count;
    double sum;
    double min;
    double max;
    /* Deviations are from the first value, so that a large offset does not cancel the spread. */
    double first;
    double deviations;
    double squared_deviations;
} Moments;

static inline void moments_add(Moments *moments, double value) {
    if (moments->count++ == 0) {
        moments->first = moments->min = moments->max = value;
    }
    double deviation = value - moments->first;
    moments->sum += value;
    moments->deviations += deviation;
    moments->squared_deviations += deviation * deviation;
    moments->min = moments->min < value ? moments->min : value;
    moments->max = moments->max > value ? moments->max : value;
}

Moments moments_of(const double *values, size_t count);

/* NAN without any value. */
double moments_mean(const Moments *moments);
/* With count - 1 as the divisor, and so NAN for fewer than two values. */
double moments_variance(const Moments *moments);
double moments_sem(const Moments *moments);
