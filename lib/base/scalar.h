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
