/* Samples in double precision, in rows that are padded to whole vectors. */
#pragma once

#include "base/simd.h"
#include "dsp/transform.h"

/* The doubles in a padded row. */
size_t grid_width(size_t channel_count);
/* How many rows fit in the CPU's nearest cache. */
size_t grid_chunk(size_t channel_count);

/* Leaves the padding as it was. */
void grid_load(double *grid, Layout layout, Rows rows);
/* To a floating type. */
void grid_store(const double *grid, size_t count, Layout layout, void *samples);

/* Each lane from `yes` where the mask is set, and from `no` elsewhere. */
VECTOR_INLINE Doubles doubles_select(Longs mask, Doubles yes, Doubles no) {
    return (Doubles)((mask & (Longs)yes) | (~mask & (Longs)no));
}

VECTOR_INLINE Doubles doubles_magnitude(Doubles x) {
    return (Doubles)((Longs)x & INT64_MAX);
}

VECTOR_INLINE double doubles_total(Doubles x) {
    return (x[0] + x[1]) + (x[2] + x[3]);
}

VECTOR_INLINE Doubles doubles_of_floats(const float *x) {
    return (Doubles){x[0], x[1], x[2], x[3]};
}

/* The order of the additions depends only on `count`. */
double doubles_sum(const double *values, size_t count);
