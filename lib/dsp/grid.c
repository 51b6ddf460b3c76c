#include "dsp/grid.h"

#include "base/scalar.h"

#include <string.h>

enum { CHUNK_BYTES = 16 << 10 };

typedef float HalfFloats VECTOR_OF(16);
typedef int16_t HalfShorts VECTOR_OF(8);
typedef int32_t HalfInts VECTOR_OF(16);

size_t grid_width(size_t channel_count) {
    return divide_up(channel_count, DOUBLE_LANES) * DOUBLE_LANES;
}

size_t grid_chunk(size_t channel_count) {
    return divide_up(CHUNK_BYTES, grid_width(channel_count) * sizeof(double));
}

VECTOR_INLINE Doubles read_four(SampleType type, const char *stored) {
    if (type == SAMPLE_INT16) {
        HalfInts x = __builtin_convertvector(*(const HalfShorts *)stored, HalfInts);
        return (Doubles){x[0], x[1], x[2], x[3]};
    }
    if (type == SAMPLE_INT32) {
        HalfInts x = *(const HalfInts *)stored;
        return (Doubles){x[0], x[1], x[2], x[3]};
    }
    if (type == SAMPLE_FLOAT32) {
        HalfFloats x = *(const HalfFloats *)stored;
        return (Doubles){x[0], x[1], x[2], x[3]};
    }
    return *(const Doubles *)stored;
}

VECTOR_INLINE void load_as(SampleType type, double *grid, size_t channel_count, Rows rows) {
    size_t size = sample_size(type);
    size_t width = grid_width(channel_count);
    size_t whole = channel_count - channel_count % DOUBLE_LANES;
    const char *in = rows.samples;
    for (size_t i = 0; i < rows.count; i++, grid += width, in += channel_count * size) {
        for (size_t c = 0; c < whole; c += DOUBLE_LANES) {
            *(Doubles *)(grid + c) = read_four(type, in + c * size);
        }
        for (size_t c = whole; c < channel_count; c++) {
            grid[c] = sample_at(type, in, c);
        }
    }
}

VECTORISED void grid_load(double *grid, Layout layout, Rows rows) {
    WITH_CONSTANT_TYPE(load_as, layout.type, grid, layout.channel_count, rows);
}

void values_load(double *values, SampleType type, const void *samples, size_t count) {
    grid_load(values, (Layout){type, count}, (Rows){samples, 1});
}

VECTORISED static void store_floats(const double *grid, size_t count, size_t width,
                                    size_t channel_count, float *out) {
    for (size_t i = 0; i < count; i++, grid += width, out += channel_count) {
        size_t c = 0;
        for (; c + DOUBLE_LANES <= channel_count; c += DOUBLE_LANES) {
            *(HalfFloats *)(out + c) =
                __builtin_convertvector(*(const Doubles *)(grid + c), HalfFloats);
        }
        for (; c < channel_count; c++) {
            out[c] = (float)grid[c];
        }
    }
}

void grid_store(const double *grid, size_t count, Layout layout, void *samples) {
    size_t width = grid_width(layout.channel_count);
    if (layout.type == SAMPLE_FLOAT32) {
        store_floats(grid, count, width, layout.channel_count, samples);
        return;
    }
    size_t row_size = layout_row_size(layout);
    for (size_t i = 0; i < count; i++) {
        memcpy((char *)samples + i * row_size, grid + i * width, row_size);
    }
}

VECTORISED double grid_sum(const double *values, size_t count) {
    Doubles lanes = {0};
    size_t i = 0;
    for (; i + DOUBLE_LANES <= count; i += DOUBLE_LANES) {
        lanes += *(const Doubles *)(values + i);
    }
    double sum = doubles_sum(lanes);
    for (; i < count; i++) {
        sum += values[i];
    }
    return sum;
}

VECTOR_INLINE void load_line_as(SampleType type, double *line, size_t stride, Rows rows,
                                size_t channel) {
    for (size_t i = 0; i < rows.count; i++) {
        line[i] = sample_at(type, rows.samples, i * stride + channel);
    }
}

VECTORISED void line_load(double *line, Layout layout, Rows rows, size_t channel) {
    if (layout.channel_count == 1) {
        values_load(line, layout.type, rows.samples, rows.count);
    } else {
        WITH_CONSTANT_TYPE(load_line_as, layout.type, line, layout.channel_count, rows, channel);
    }
}

VECTORISED void line_store(const double *line, size_t count, Layout layout, size_t channel,
                           void *samples) {
    if (layout.channel_count == 1) {
        grid_store(line, 1, (Layout){layout.type, count}, samples);
        return;
    }
    for (size_t i = 0, at = channel; i < count; i++, at += layout.channel_count) {
        if (layout.type == SAMPLE_FLOAT32) {
            ((float *)samples)[at] = (float)line[i];
        } else {
            ((double *)samples)[at] = line[i];
        }
    }
}
