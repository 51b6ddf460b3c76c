/* Fourier transforms with their own buffers. Plans are estimated and never timed, so that they are
 * quick to make and give the same results in every run. Nothing is normalised. */
#pragma once

#include <complex.h>
#include <stddef.h>

#include <fftw3.h>

typedef struct {
    size_t size;
    double *signal;
    double complex *spectrum; /* size / 2 + 1 bins */
    fftw_plan forward;
    fftw_plan backward;
} Fourier;

/* The first size from `least` on that FFTW is quick at. */
size_t fourier_size(size_t least);

Fourier fourier_new(size_t size);
/* Accepts a zeroed Fourier. */
void fourier_free(Fourier *fourier);
/* From `signal`, which is kept, to `spectrum`. */
void fourier_forward(Fourier *fourier);
/* From `spectrum`, which is lost, to `signal`. */
void fourier_backward(Fourier *fourier);
