/* The low bins of a real signal's Fourier transform, and back. Nothing is normalised.
 *
 * The signal is taken as a complex one of half the length. FFTW plans that in a tenth of the time
 * that it needs for a real transform, and only the bins that are wanted have to be untangled. Plans
 * are estimated and never timed, so that every run gives the same results. */
#pragma once

#include <complex.h>
#include <stddef.h>

#include <fftw3.h>

typedef struct {
    size_t size;
    double *signal;
    double complex *spectrum; /* size / 2 + 1 bins */
    double complex *tangled;
    double complex *twiddles;
    fftw_plan forward;
    fftw_plan backward;
} Fourier;

/* The first size from `least` on that is even and that FFTW is quick at. */
size_t fourier_size(size_t least);

/* `size` is even. */
Fourier fourier_new(size_t size);
/* Accepts a zeroed Fourier. */
void fourier_free(Fourier *fourier);
/* From `signal` to the first `bin_count` bins of `spectrum`. */
void fourier_forward(Fourier *fourier, size_t bin_count);
/* The reverse, taking the other bins as zero. */
void fourier_backward(Fourier *fourier, size_t bin_count);
