/* What the choice models need of vectors beyond base/simd_math.h. */
#pragma once

#include "base/memory.h"
#include "base/simd_math.h"

VECTOR_INLINE Floats floats_select(Ints mask, Floats yes, Floats no) {
    return (Floats)((mask & (Ints)yes) | (~mask & (Ints)no));
}

VECTOR_INLINE Floats floats_max(Floats a, Floats b) {
    return floats_select(a > b, a, b);
}

/* Like doubles_exp, within 1e-5 for x from -40 to 80, by the [2/2] approximant. */
VECTOR_INLINE Floats floats_exp(Floats x) {
    typedef uint32_t Bits VECTOR_OF(sizeof(Floats));
    const float rounder = 0x1.8p23F;
    x = floats_max(x, (Floats){0} - 40);
    Floats shifted = x * (float)M_LOG2E + rounder;
    Floats r = x - (shifted - rounder) * (float)M_LN2;
    Floats even = 12 + r * r;
    return (Floats)((Bits)((even + 6 * r) / (even - 6 * r)) + ((Bits)shifted << 23));
}

/* Room for `count` vectors, unset, none of which straddles two cache lines. Released with free. */
static inline void *lanes_new(size_t count) {
    void *vectors = aligned_alloc(sizeof(Doubles), (count + 1) * sizeof(Doubles));
    if (!vectors) {
        memory_exhausted();
    }
    return vectors;
}
