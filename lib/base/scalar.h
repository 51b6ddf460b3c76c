/* Small things about single numbers. */
#pragma once

#include <stddef.h>

typedef struct {
    double from;
    double to;
} Interval;

static inline size_t size_min(size_t a, size_t b) {
    return a < b ? a : b;
}

static inline size_t size_max(size_t a, size_t b) {
    return a > b ? a : b;
}

static inline size_t divide_up(size_t count, size_t divisor) {
    return (count + divisor - 1) / divisor;
}

static inline double clamp(double x, Interval limits) {
    if (x < limits.from) {
        return limits.from;
    }
    return x > limits.to ? limits.to : x;
}

/* For qsort and bsearch. */
static inline int compare_doubles(const void *first, const void *second) {
    const double a = *(const double *)first;
    const double b = *(const double *)second;
    return (a > b) - (a < b);
}
