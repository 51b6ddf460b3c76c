/* The sum of a conj(b) over some looks, in eight cells at once. */
#pragma once

#include "dsp/lanes.h"

enum { CROSS_SPECTRUM_RUN = 16 };

/* Two looks to a vector. It has no loop left once unrolled, since GCC would keep so wide a sum in
 * memory on a CPU that lacks such registers. */
VECTOR_INLINE Complexes cross_spectrum_of_run(const Floats *a, const Floats *b, size_t apart) {
    const WideFloats *a_real = (const WideFloats *)a;
    const WideFloats *b_real = (const WideFloats *)b;
    const WideFloats *a_imaginary = (const WideFloats *)(a + apart);
    const WideFloats *b_imaginary = (const WideFloats *)(b + apart);
    WideFloats real = a_real[0] * b_real[0] + a_imaginary[0] * b_imaginary[0];
    WideFloats imaginary = a_imaginary[0] * b_real[0] - a_real[0] * b_imaginary[0];
#pragma GCC unroll CROSS_SPECTRUM_RUN
    for (size_t k = 1; k < CROSS_SPECTRUM_RUN / 2; k++) {
        real = real + a_real[k] * b_real[k] + a_imaginary[k] * b_imaginary[k];
        imaginary = imaginary + a_imaginary[k] * b_real[k] - a_real[k] * b_imaginary[k];
    }
    return (Complexes){WIDE_LOW(real) + WIDE_HIGH(real),
                       WIDE_LOW(imaginary) + WIDE_HIGH(imaginary)};
}

/* `a` and `b` are the real parts, and the imaginary ones lie `apart` after them. */
VECTOR_INLINE Complexes cross_spectrum(const Floats *a, const Floats *b, size_t apart,
                                       size_t looks) {
    Floats real = {0};
    Floats imaginary = {0};
    size_t k = 0;
    for (; k + CROSS_SPECTRUM_RUN <= looks; k += CROSS_SPECTRUM_RUN) {
        Complexes run = cross_spectrum_of_run(a + k, b + k, apart);
        real += run.real;
        imaginary += run.imaginary;
    }
    for (; k < looks; k++) {
        real += a[k] * b[k] + a[apart + k] * b[apart + k];
        imaginary += a[apart + k] * b[k] - a[k] * b[apart + k];
    }
    return (Complexes){real, imaginary};
}
