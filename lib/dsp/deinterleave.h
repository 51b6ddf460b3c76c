/* From stored rows to a series of floats for each channel. */
#pragma once

#include "base/simd.h"
#include "dsp/transform.h"

/* Channels that lie next to each other in a row. */
typedef struct {
    size_t first;
    size_t count;         /* 1 or FLOAT_LANES */
    const double *levels; /* of all the row's channels, to be subtracted */
} AdjacentChannels;

/* Each series gets `stride` floats, which is whole vectors. Returns whether all are finite. */
bool deinterleave(Rows rows, Layout layout, AdjacentChannels channels, float *series,
                  size_t stride);
