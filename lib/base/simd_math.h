/* Arithmetic on vectors that C's operators lack. None of it treats NaN or infinity. */
#pragma once

#include "base/scalar.h"
#include "base/simd.h"

#include <math.h>
#include <stddef.h>

typedef uint64_t Words VECTOR_OF(32);

/* How many vectors hold this many doubles. */
VECTOR_INLINE size_t vectors_for(size_t count) {
    return divide_up(count, DOUBLE_LANES);
}

VECTOR_INLINE Doubles doubles_of(double value) {
    return (Doubles){value, value, value, value};
}

/* Both move the first `count` lanes. A load makes the others zero. */
VECTOR_INLINE Doubles doubles_load(const double *from, size_t count) {
    if (count == DOUBLE_LANES) {
        return *(const Doubles *)from;
    }
    return (Doubles){count > 0 ? from[0] : 0, count > 1 ? from[1] : 0, count > 2 ? from[2] : 0};
}

VECTOR_INLINE void doubles_store(double *to, Doubles values, size_t count) {
    if (count == DOUBLE_LANES) {
        *(Doubles *)to = values;
        return;
    }
#pragma GCC unroll DOUBLE_LANES
    for (size_t i = 0; i < DOUBLE_LANES; i++) {
        if (i < count) {
            to[i] = values[i];
        }
    }
}

/* Each lane from `yes` where the mask is set, and from `no` elsewhere. */
VECTOR_INLINE Doubles doubles_select(Longs mask, Doubles yes, Doubles no) {
    return (Doubles)((mask & (Longs)yes) | (~mask & (Longs)no));
}

VECTOR_INLINE Doubles doubles_magnitude(Doubles x) {
    return (Doubles)((Longs)x & INT64_MAX);
}

VECTOR_INLINE Doubles doubles_max(Doubles a, Doubles b) {
    return doubles_select(a > b, a, b);
}

VECTOR_INLINE Doubles doubles_min(Doubles a, Doubles b) {
    return doubles_select(a < b, a, b);
}

VECTOR_INLINE double doubles_sum(Doubles x) {
    return (x[0] + x[2]) + (x[1] + x[3]);
}

VECTOR_INLINE Doubles doubles_sqrt(Doubles x) {
    return (Doubles){sqrt(x[0]), sqrt(x[1]), sqrt(x[2]), sqrt(x[3])};
}

/* The sum of terms[i] x^i. */
VECTOR_INLINE Doubles doubles_polynomial(Doubles x, const double *terms, size_t count) {
    Doubles sum = doubles_of(terms[count - 1]);
#pragma GCC unroll 16
    for (size_t i = count - 1; i > 0; i--) {
        sum = sum * x + terms[i - 1];
    }
    return sum;
}

/* Within 1e-13 relative for x from -700 to 700; below that it gives exp(-700).
 * exp(x) = 2^k exp(r) with |r| <= log(2) / 2, and exp(r) is its [5/5] Pade approximant. */
VECTOR_INLINE Doubles doubles_exp(Doubles x) {
    const double rounder = 0x1.8p52; /* a sum with this has k in its lowest bits */
    x = doubles_max(x, doubles_of(-700));
    Doubles shifted = x * M_LOG2E + rounder;
    Doubles r = x - (shifted - rounder) * M_LN2;
    Doubles square = r * r;
    Doubles even = 30240 + square * (3360 + square * 30);
    Doubles odd = 15120 + square * (420 + square);
    return (Doubles)((Words)((even + r * odd) / (even - r * odd)) + ((Words)shifted << 52));
}

/* Within 1e-13 relative, for normal x above zero.
 * x = 2^k m with m from sqrt(1/2) to sqrt(2), and log(m) = 2 atanh((m - 1) / (m + 1)). */
VECTOR_INLINE Doubles doubles_log(Doubles x) {
    static const double atanh_series[] = {1,       1.0 / 3,  1.0 / 5,  1.0 / 7,
                                          1.0 / 9, 1.0 / 11, 1.0 / 13, 1.0 / 15};
    const Words one = (Words)doubles_of(1);
    Words biased_k = ((Words)x + (one - (Words)doubles_of(M_SQRT1_2))) >> 52;
    Doubles m = (Doubles)((Words)x - (biased_k << 52) + one);
    Doubles k = (Doubles)(biased_k | (Words)doubles_of(0x1p52)) - (0x1p52 + 1023);
    Doubles z = (m - 1) / (m + 1);
    return k * M_LN2 + 2 * z * doubles_polynomial(z * z, atanh_series, 8);
}

/* Within 1e-13, for x from -pi/2 to pi/2. */
VECTOR_INLINE Doubles doubles_sin(Doubles x) {
    static const double series[] = {1,
                                    -1.0 / 6,
                                    1.0 / 120,
                                    -1.0 / 5040,
                                    1.0 / 362880,
                                    -1.0 / 39916800,
                                    1.0 / 6227020800,
                                    -1.0 / 1307674368000,
                                    1.0 / 355687428096000};
    return x * doubles_polynomial(x * x, series, 9);
}
