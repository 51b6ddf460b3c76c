#include "base/samples.h"

#include <stdint.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "samples are used as they are stored");

static const struct {
    const char *name;
    size_t size;
} types[] = {
    [SAMPLE_INT16] = {"int16", sizeof(int16_t)},
    [SAMPLE_INT32] = {"int32", sizeof(int32_t)},
    [SAMPLE_FLOAT32] = {"float32", sizeof(float)},
    [SAMPLE_FLOAT64] = {"float64", sizeof(double)},
};

size_t sample_size(SampleType type) {
    return types[type].size;
}

const char *sample_type_name(SampleType type) {
    return types[type].name;
}

/* Inlined for each size of a lone sample, so that the copy is then one move. */
static inline void copy_strided(char *to, size_t to_stride, const char *from, size_t from_stride,
                                size_t count, size_t size) {
    for (size_t i = 0; i < count; i++) {
        memcpy(to + i * to_stride, from + i * from_stride, size);
    }
}

void samples_gather(const void *rows, size_t row_count, size_t channel_count, size_t size,
                    const size_t *chosen, size_t chosen_count, void *to) {
    const size_t from_stride = channel_count * size;
    const size_t to_stride = chosen_count * size;
    for (size_t first = 0, count; first < chosen_count; first += count) {
        /* Neighbours are copied together. */
        for (count = 1;
             first + count < chosen_count && chosen[first + count] == chosen[first] + count;) {
            count++;
        }
        char *target = (char *)to + first * size;
        const char *source = (const char *)rows + chosen[first] * size;
        switch (count * size) {
        case 2:
            copy_strided(target, to_stride, source, from_stride, row_count, 2);
            break;
        case 4:
            copy_strided(target, to_stride, source, from_stride, row_count, 4);
            break;
        case 8:
            copy_strided(target, to_stride, source, from_stride, row_count, 8);
            break;
        default:
            copy_strided(target, to_stride, source, from_stride, row_count, count * size);
        }
    }
}

#define CONVERT(stored_type)                                                                       \
    for (size_t i = 0; i < count; i++) {                                                           \
        stored_type stored;                                                                        \
        memcpy(&stored, (const char *)samples + i * sizeof stored, sizeof stored);                 \
        values[i] = stored;                                                                        \
    }

void samples_to_doubles(SampleType type, const void *samples, size_t count, double *values) {
    switch (type) {
    case SAMPLE_INT16:
        CONVERT(int16_t)
        break;
    case SAMPLE_INT32:
        CONVERT(int32_t)
        break;
    case SAMPLE_FLOAT32:
        CONVERT(float)
        break;
    case SAMPLE_FLOAT64:
        CONVERT(double)
        break;
    }
}
