/* Samples in double precision, in rows that are padded to whole vectors. */
#pragma once

#include "base/simd_math.h"
#include "dsp/transform.h"

/* The doubles in a padded row. */
size_t grid_width(size_t channel_count);
/* How many rows fit in the CPU's nearest cache. */
size_t grid_chunk(size_t channel_count);

/* Leaves the padding as it was. */
void grid_load(double *grid, Layout layout, Rows rows);
/* To a floating type. */
void grid_store(const double *grid, size_t count, Layout layout, void *samples);

/* The order of the additions depends only on `count`. */
double grid_sum(const double *values, size_t count);
