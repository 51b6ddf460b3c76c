#include "dsp/strips.h"

#include "base/memory.h"
#include "base/scalar.h"

#include <string.h>

enum { CHUNK_BYTES = 96 << 10, MIN_CHUNK = 32, CACHE_LINE = 64 };

typedef int16_t StoredInt16 __attribute__((aligned(1), may_alias));
typedef float HalfFloats VECTOR_OF(16);
typedef int32_t HalfInts VECTOR_OF(16);

static size_t strip_count(size_t channel_count) {
    return divide_up(channel_count, FLOAT_LANES);
}

Strips strips_new(size_t channel_count, size_t capacity) {
    /* An odd number of cache lines, so that the strips do not compete for the same cache sets. */
    size_t line_rows = CACHE_LINE / sizeof(Floats);
    Strips strips = {.count = strip_count(channel_count),
                     .capacity = (divide_up(capacity, line_rows) | 1) * line_rows};
    size_t size = strips.count * strips.capacity * sizeof(Floats);
    strips.rows = aligned_alloc(CACHE_LINE, size);
    if (!strips.rows) {
        memory_exhausted();
    }
    memset(strips.rows, 0, size);
    return strips;
}

void strips_free(Strips *strips) {
    free(strips->rows);
    *strips = (Strips){0};
}

size_t strips_chunk(size_t channel_count) {
    return size_max(MIN_CHUNK, CHUNK_BYTES / sizeof(Floats) / strip_count(channel_count));
}

double *strips_new_levels(size_t channel_count) {
    return NEW(double, strip_count(channel_count) * FLOAT_LANES);
}

void strips_find_levels(Layout layout, const void *row, double *levels) {
    samples_to_doubles(layout.type, row, layout.channel_count, levels);
    for (size_t c = 0; c < layout.channel_count; c++) {
        levels[c] = fabs(levels[c]) <= MAX_LEVEL ? levels[c] : 0;
    }
}

VECTOR_INLINE Floats narrow(Doubles low, Doubles high) {
    HalfFloats a = __builtin_convertvector(low, HalfFloats);
    HalfFloats b = __builtin_convertvector(high, HalfFloats);
    return (Floats){a[0], a[1], a[2], a[3], b[0], b[1], b[2], b[3]};
}

VECTOR_INLINE Doubles widen(const HalfInts *stored) {
    HalfInts x = *stored;
    return (Doubles){x[0], x[1], x[2], x[3]};
}

VECTORISED static void load_strip(Floats *out, SampleType type, const char *in, size_t row_size,
                                  size_t count, const double *levels) {
    Doubles low = *(const Doubles *)levels;
    Doubles high = *(const Doubles *)(levels + DOUBLE_LANES);
    Floats level = narrow(low, high);
    switch (type) {
    case SAMPLE_INT16:
#pragma GCC unroll 4
        for (size_t i = 0; i < count; i++, in += row_size) {
            const StoredInt16 *x = (const StoredInt16 *)in;
            Ints whole = {x[0], x[1], x[2], x[3], x[4], x[5], x[6], x[7]};
            out[i] = __builtin_convertvector(whole, Floats) - level;
        }
        break;
    case SAMPLE_INT32:
        for (size_t i = 0; i < count; i++, in += row_size) {
            const HalfInts *x = (const HalfInts *)in;
            out[i] = narrow(widen(x) - low, widen(x + 1) - high);
        }
        break;
    case SAMPLE_FLOAT32:
        for (size_t i = 0; i < count; i++, in += row_size) {
            out[i] = *(const Floats *)in - level;
        }
        break;
    case SAMPLE_FLOAT64:
        for (size_t i = 0; i < count; i++, in += row_size) {
            const Doubles *x = (const Doubles *)in;
            out[i] = narrow(x[0] - low, x[1] - high);
        }
        break;
    }
}

void strips_load(Strips *strips, size_t at, Layout layout, Rows rows, const double *levels) {
    size_t size = sample_size(layout.type);
    size_t row_size = layout_row_size(layout);
    for (size_t s = 0; s < strips->count; s++) {
        size_t channel = s * FLOAT_LANES;
        size_t lanes = size_min(FLOAT_LANES, layout.channel_count - channel);
        const char *in = (const char *)rows.samples + channel * size;
        Floats *out = strips->rows + s * strips->capacity + at;

        /* A narrow strip reads on into the next rows, so its last ones are copied first. */
        size_t unsafe = divide_up(FLOAT_LANES - lanes, layout.channel_count);
        size_t safe = rows.count - size_min(rows.count, unsafe);
        load_strip(out, layout.type, in, row_size, safe, levels + channel);
        for (size_t i = safe; i < rows.count; i++) {
            char padded[FLOAT_LANES * sizeof(double)] = {0};
            memcpy(padded, in + i * row_size, lanes * size);
            load_strip(out + i, layout.type, padded, row_size, 1, levels + channel);
        }
    }
}

VECTORISED static void store_strip(const Floats *in, size_t count, const double *levels,
                                   size_t lanes, Layout layout, char *out) {
    size_t row_size = layout_row_size(layout);
    Floats level = narrow(*(const Doubles *)levels, *(const Doubles *)(levels + DOUBLE_LANES));
    for (size_t i = 0; i < count; i++, out += row_size) {
        Floats sum = in[i] + level;
        if (layout.type == SAMPLE_FLOAT64) {
            for (size_t lane = 0; lane < lanes; lane++) {
                ((double *)out)[lane] = in[i][lane] + levels[lane];
            }
        } else if (lanes == FLOAT_LANES) {
            *(Floats *)out = sum;
        } else {
            memcpy(out, &sum, lanes * sizeof(float));
        }
    }
}

void strips_store(const Strips *strips, size_t count, const double *levels, Layout layout,
                  void *samples) {
    for (size_t s = 0; s < strips->count; s++) {
        size_t channel = s * FLOAT_LANES;
        store_strip(strips->rows + s * strips->capacity, count, levels + channel,
                    size_min(FLOAT_LANES, layout.channel_count - channel), layout,
                    (char *)samples + channel * sample_size(layout.type));
    }
}
