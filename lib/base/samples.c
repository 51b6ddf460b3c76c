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
