/* Samples in double precision, in rows that are padded to whole vectors. */
#pragma once

#include "base/simd_math.h"
#include "dsp/transform.h"

/* The doubles in a padded row. */
size_t grid_width(size_t channel_count);
/* How many rows fit in the CPU's nearest cache. */
size_t grid_chunk(size_t channel_count);

/* Converts `count` stored values, which need not make rows. */
void values_load(double *values, SampleType type, const void *samples, size_t count);
/* Leaves the padding as it was. */
void grid_load(double *grid, Layout layout, Rows rows);
/* To a floating type. */
void grid_store(const double *grid, size_t count, Layout layout, void *samples);

/* The same for one channel, whose values lie next to each other in `line`. */
void line_load(double *line, Layout layout, Rows rows, size_t channel);
void line_store(const double *line, size_t count, Layout layout, size_t channel, void *samples);

/* The order of the additions depends only on `count`. */
double grid_sum(const double *values, size_t count);
