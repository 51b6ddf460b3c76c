/* Reads eight neighbouring channels of a stored row as floats, less their levels. */
#pragma once

#include "base/simd.h"
#include "dsp/transform.h"

/* In both precisions. */
typedef struct {
    Doubles low;
    Doubles high;
    Floats all;
} TileLevels;

VECTOR_INLINE Floats floats_of_doubles(Doubles low, Doubles high) {
    return (Floats){(float)low[0],  (float)low[1],  (float)low[2],  (float)low[3],
                    (float)high[0], (float)high[1], (float)high[2], (float)high[3]};
}

VECTOR_INLINE TileLevels tile_levels(const double *levels) {
    const Doubles *halves = (const Doubles *)levels;
    return (TileLevels){halves[0], halves[1], floats_of_doubles(halves[0], halves[1])};
}

typedef int16_t StoredShort __attribute__((aligned(1), may_alias));

/* `type` must be a constant where speed matters. */
VECTOR_INLINE Floats tile_read(SampleType type, const char *stored, const TileLevels *levels) {
    if (type == SAMPLE_INT16) {
        const StoredShort *x = (const StoredShort *)stored;
        Ints whole = {x[0], x[1], x[2], x[3], x[4], x[5], x[6], x[7]};
        return __builtin_convertvector(whole, Floats) - levels->all;
    }
    if (type == SAMPLE_INT32) {
        Ints x = *(const Ints *)stored;
        return floats_of_doubles((Doubles){x[0], x[1], x[2], x[3]} - levels->low,
                                 (Doubles){x[4], x[5], x[6], x[7]} - levels->high);
    }
    if (type == SAMPLE_FLOAT32) {
        return *(const Floats *)stored - levels->all;
    }
    const Doubles *x = (const Doubles *)stored;
    return floats_of_doubles(x[0] - levels->low, x[1] - levels->high);
}
