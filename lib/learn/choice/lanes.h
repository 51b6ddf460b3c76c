/* What the choice models need of vectors beyond base/simd_math.h. */
#pragma once

#include "base/memory.h"
#include "base/simd_math.h"

/* Unrolled where the count is a small constant, so that each rival's numbers stay in registers. */
#define EACH_RIVAL(r, count) _Pragma("GCC unroll 3") for (size_t r = 0; (r) < (count); (r)++)

VECTOR_INLINE Floats floats_select(Ints mask, Floats yes, Floats no) {
    return (Floats)((mask & (Ints)yes) | (~mask & (Ints)no));
}

/* 2^x within 4e-6 relative, for x from -126 to 127: 2^k times a quartic in the remainder. */
VECTOR_INLINE Floats floats_exp2(Floats x) {
    typedef uint32_t Bits VECTOR_OF(sizeof(Floats));
    const float rounder = 0x1.8p23F; /* a sum with this has k in its lowest bits */
    Floats shifted = x + rounder;
    Floats r = x - (shifted - rounder);
    Floats square = r * r;
    Floats power =
        (1 + 0.6931242F * r) + square * ((0.240241F + 0.05590644F * r) + 0.009582856F * square);
    return (Floats)((Bits)power + ((Bits)shifted << 23));
}
