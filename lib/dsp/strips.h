/* Samples in single precision, as strips: eight channels side by side, running along time. */
#pragma once

#include "base/simd.h"
#include "dsp/transform.h"

typedef struct {
    Floats *rows; /* strip s starts at rows[s * capacity] */
    size_t count;
    size_t capacity;
} Strips;

/* `capacity` may be rounded up. The rows start as zero. */
Strips strips_new(size_t channel_count, size_t capacity);
void strips_free(Strips *strips);

/* How many rows fit in the CPU's near caches, with room to work on them. */
size_t strips_chunk(size_t channel_count);

/* Room for a level a channel, padded to whole strips. */
double *strips_new_levels(size_t channel_count);
void strips_find_levels(Layout layout, const void *row, double *levels);

/* Writes the rows, less their levels, from row `at` on. Lanes past the last channel hold junk. */
void strips_load(Strips *strips, size_t at, Layout layout, Rows rows, const double *levels);
/* The reverse, from the first `count` rows to a floating type. */
void strips_store(const Strips *strips, size_t count, const double *levels, Layout layout,
                  void *samples);
