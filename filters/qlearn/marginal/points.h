/* The points that are weighed at once. Single precision is ample for their weights. */
#pragma once

#define KERNEL_SINGLE
#include "base/simd.h"
#include "model/code/operations.h"
#include "model/kernel.h"

#include <stddef.h>

enum { POINTS = 2 * LANES, PARTS = POINTS / WIDTH };

/* A number for each point. */
typedef struct {
    Real of[PARTS];
} Points;

/* Unrolled, so that local Points stay in registers. */
#define EACH_PART(v) _Pragma("GCC unroll 4") for (size_t v = 0; (v) < PARTS; (v)++)

VECTOR_INLINE double real_sum(Real x) {
    return (double)(((x[0] + x[4]) + (x[2] + x[6])) + ((x[1] + x[5]) + (x[3] + x[7])));
}
