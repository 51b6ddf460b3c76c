#include "dsp/deinterleave.h"

#include "dsp/lanes.h"
#include "dsp/tile_read.h"

/* One channel in the rows up to `last`, which is repeated to fill the vector. */
VECTOR_INLINE Floats read_along(SampleType type, const char *stored, size_t row_size, double level,
                                size_t last) {
    Ints shorts = {0};
    Floats lanes = {0};
#pragma GCC unroll FLOAT_LANES
    for (size_t lane = 0; lane < FLOAT_LANES; lane++) {
        const void *sample = stored + size_min(lane, last) * row_size;
        if (type == SAMPLE_INT16) {
            shorts[lane] = *(const StoredShort *)sample;
        } else {
            lanes[lane] =
                (float)(sample_at(type, sample, 0) - (type == SAMPLE_FLOAT32 ? 0 : level));
        }
    }
    if (type == SAMPLE_INT16) {
        lanes = __builtin_convertvector(shorts, Floats);
    }
    return lanes - (type == SAMPLE_INT16 || type == SAMPLE_FLOAT32 ? (float)level : 0);
}

/* The reads return zeros if all that they wrote is finite. */
VECTOR_INLINE Floats read_one(SampleType type, Rows rows, size_t row_size, double level,
                              float *series) {
    Floats zeros = {0};
    for (size_t first = 0; first < rows.count; first += FLOAT_LANES) {
        const char *stored = (const char *)rows.samples + first * row_size;
        size_t last = size_min(rows.count - first, FLOAT_LANES) - 1;
        Floats lanes = last == FLOAT_LANES - 1
                           ? read_along(type, stored, row_size, level, FLOAT_LANES - 1)
                           : read_along(type, stored, row_size, level, last);
        *(Floats *)(series + first) = lanes;
        zeros += 0 * lanes;
    }
    return zeros;
}

VECTOR_INLINE Floats read_eight(SampleType type, Rows rows, size_t row_size, TileLevels levels,
                                float *series, size_t stride) {
    Floats zeros = {0};
    for (size_t first = 0; first < rows.count; first += FLOAT_LANES) {
        Floats square[FLOAT_LANES];
        Floats own = {0};
#pragma GCC unroll FLOAT_LANES
        for (size_t i = 0; i < FLOAT_LANES; i++) {
            size_t row = size_min(first + i, rows.count - 1);
            square[i] = tile_read(type, (const char *)rows.samples + row * row_size, &levels);
            own += 0 * square[i];
        }
        zeros += own;
        floats_transpose(square);
#pragma GCC unroll FLOAT_LANES
        for (size_t lane = 0; lane < FLOAT_LANES; lane++) {
            *(Floats *)(series + lane * stride + first) = square[lane];
        }
    }
    return zeros;
}

VECTORISED bool deinterleave(Rows rows, Layout layout, AdjacentChannels channels, float *series,
                             size_t stride) {
    size_t row_size = layout_row_size(layout);
    const double *levels = channels.levels + channels.first;
    rows.samples = (const char *)rows.samples + channels.first * sample_size(layout.type);
    Floats zeros = channels.count == 1
                       ? WITH_CONSTANT_TYPE(read_one, layout.type, rows, row_size, *levels, series)
                       : WITH_CONSTANT_TYPE(read_eight, layout.type, rows, row_size,
                                            tile_levels(levels), series, stride);
    return floats_sum(zeros) == 0;
}
