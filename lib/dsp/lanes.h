/* Eight series side by side, one in each lane of a vector of floats. */
#pragma once

#include "base/simd.h"

#include <stddef.h>

typedef struct {
    Floats real;
    Floats imaginary;
} Complexes;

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
