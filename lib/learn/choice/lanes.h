/* Arithmetic on vectors that C's operators lack. */
#pragma once

#include "base/memory.h"
#include "base/simd.h"

#include <math.h>

VECTOR_INLINE Doubles doubles_of(double value) {
    return (Doubles){value, value, value, value};
}

VECTOR_INLINE Doubles doubles_select(Longs mask, Doubles yes, Doubles no) {
    return (Doubles)((mask & (Longs)yes) | (~mask & (Longs)no));
}

VECTOR_INLINE Doubles doubles_max(Doubles a, Doubles b) {
    return doubles_select(a > b, a, b);
}

VECTOR_INLINE Floats floats_select(Ints mask, Floats yes, Floats no) {
    return (Floats)((mask & (Ints)yes) | (~mask & (Ints)no));
}

VECTOR_INLINE Floats floats_max(Floats a, Floats b) {
    return floats_select(a > b, a, b);
}

/* Within 1e-14 relative for x from -700 to 700; below that it gives exp(-700).
 * exp(x) = 2^k exp(r) with |r| <= log(2) / 2, and exp(r) is its [5/5] Pade approximant. */
VECTOR_INLINE Doubles doubles_exp(Doubles x) {
    const double rounder = 0x1.8p52; /* a sum with this has k in its lowest bits */
    x = doubles_max(x, doubles_of(-700));
    Doubles shifted = x * M_LOG2E + rounder;
    Doubles r = x - (shifted - rounder) * M_LN2;
    Doubles square = r * r;
    Doubles even = 30240 + square * (3360 + square * 30);
    Doubles odd = 15120 + square * (420 + square);
    return (Doubles)((Longs)((even + r * odd) / (even - r * odd)) + ((Longs)shifted << 52));
}

/* The same within 1e-5, for x from -40 to 80, by the [2/2] approximant. */
VECTOR_INLINE Floats floats_exp(Floats x) {
    const float rounder = 0x1.8p23F;
    x = floats_max(x, (Floats){0} - 40);
    Floats shifted = x * (float)M_LOG2E + rounder;
    Floats r = x - (shifted - rounder) * (float)M_LN2;
    Floats even = 12 + r * r;
    return (Floats)((Ints)((even + 6 * r) / (even - 6 * r)) + ((Ints)shifted << 23));
}

/* Room for `count` vectors, unset, none of which straddles two cache lines. Released with free. */
static inline void *lanes_new(size_t count) {
    void *vectors = aligned_alloc(sizeof(Doubles), (count + 1) * sizeof(Doubles));
    if (!vectors) {
        memory_exhausted();
    }
    return vectors;
}
