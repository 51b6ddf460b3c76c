/* Eight series side by side, one in each lane of a vector of floats. */
#pragma once

#include "base/simd.h"

#include <math.h>
#include <stddef.h>

typedef struct {
    Floats real;
    Floats imaginary;
} Complexes;

/* Two vectors as one, for arithmetic in kernels that are WIDELY_VECTORISED. */
typedef float WideFloats VECTOR_OF(2 * sizeof(Floats));
#define WIDE_LOW(x) __builtin_shufflevector(x, x, 0, 1, 2, 3, 4, 5, 6, 7)
#define WIDE_HIGH(x) __builtin_shufflevector(x, x, 8, 9, 10, 11, 12, 13, 14, 15)

/* Each lane from `yes` where the mask is set, and from `no` elsewhere. */
VECTOR_INLINE Floats floats_select(Ints mask, Floats yes, Floats no) {
    return (Floats)((mask & (Ints)yes) | (~mask & (Ints)no));
}

VECTOR_INLINE Floats floats_magnitude(Floats x) {
    return (Floats)((Ints)x & INT32_MAX);
}

VECTOR_INLINE float floats_sum(Floats x) {
    return ((x[0] + x[4]) + (x[2] + x[6])) + ((x[1] + x[5]) + (x[3] + x[7]));
}

VECTOR_INLINE Floats floats_sqrt(Floats x) {
    return (Floats){sqrtf(x[0]), sqrtf(x[1]), sqrtf(x[2]), sqrtf(x[3]),
                    sqrtf(x[4]), sqrtf(x[5]), sqrtf(x[6]), sqrtf(x[7])};
}

/* From eight numbers whose parts alternate, as C stores them. */
VECTOR_INLINE Complexes complexes_load(const float _Complex *values) {
    const Floats *halves = (const Floats *)values;
    return (Complexes){__builtin_shufflevector(halves[0], halves[1], 0, 2, 4, 6, 8, 10, 12, 14),
                       __builtin_shufflevector(halves[0], halves[1], 1, 3, 5, 7, 9, 11, 13, 15)};
}

/* From -pi to pi, within 1e-6. The angle is folded to within pi/8 of zero for atan's series. */
VECTOR_INLINE Floats complexes_phase(Complexes z) {
    const Floats zero = {0};
    Floats x = floats_magnitude(z.real);
    Floats y = floats_magnitude(z.imaginary);
    Ints steep = y > x;
    Floats low = floats_select(steep, x, y);
    Floats high = floats_select(steep, y, x);
    Ints diagonal = low > (float)(M_SQRT2 - 1) * high;
    Floats t = floats_select(diagonal, low - high, low) / floats_select(diagonal, low + high, high);
    Floats series = zero;
#pragma GCC unroll 7
    for (int power = 13; power > 0; power -= 2) {
        series = 1.0F / (float)power - series * (t * t);
    }
    Floats angle = t * series + floats_select(diagonal, zero + (float)M_PI_4, zero);
    angle = floats_select(high == 0, zero, angle);
    angle = floats_select(steep, (float)M_PI_2 - angle, angle);
    angle = floats_select(z.real < 0, (float)M_PI - angle, angle);
    return floats_select(z.imaginary < 0, -angle, angle);
}

/* Swaps the rows and columns of a square. */
VECTOR_INLINE void floats_transpose(Floats rows[FLOAT_LANES]) {
    Floats pairs[FLOAT_LANES];
    Floats fours[FLOAT_LANES];
#pragma GCC unroll 4
    for (size_t i = 0; i < FLOAT_LANES; i += 2) {
        pairs[i] = __builtin_shufflevector(rows[i], rows[i + 1], 0, 8, 1, 9, 4, 12, 5, 13);
        pairs[i + 1] = __builtin_shufflevector(rows[i], rows[i + 1], 2, 10, 3, 11, 6, 14, 7, 15);
    }
#pragma GCC unroll 4
    for (size_t i = 0; i < FLOAT_LANES; i += 2) {
        const Floats *from = pairs + i / 4 * 4 + i / 2 % 2;
        fours[i] = __builtin_shufflevector(from[0], from[2], 0, 1, 8, 9, 4, 5, 12, 13);
        fours[i + 1] = __builtin_shufflevector(from[0], from[2], 2, 3, 10, 11, 6, 7, 14, 15);
    }
#pragma GCC unroll 4
    for (size_t i = 0; i < FLOAT_LANES / 2; i++) {
        rows[i] = __builtin_shufflevector(fours[i], fours[i + 4], 0, 1, 2, 3, 8, 9, 10, 11);
        rows[i + 4] = __builtin_shufflevector(fours[i], fours[i + 4], 4, 5, 6, 7, 12, 13, 14, 15);
    }
}
