/* The low bins of a real signal's Fourier transform, and back. Nothing is normalised.
 *
 * The signal is taken as a complex one of half the length. FFTW plans that in a tenth of the time
 * that it needs for a real transform, and only the bins that are wanted have to be untangled. Plans
 * are estimated and never timed, so that every run gives the same results. */
#pragma once

#include <complex.h>
#include <stddef.h>
#include <stdint.h>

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

/* A bin from -size up to 2 x size. A filter may spill past zero or the Nyquist frequency, into the
 * mirror image of the spectrum. */
static inline double complex fourier_bin(const Fourier *fourier, int64_t bin) {
    int64_t size = (int64_t)fourier->size;
    bin += bin < 0 ? size : 0;
    bin -= bin >= size ? size : 0;
    return 2 * bin <= size ? fourier->spectrum[bin] : conj(fourier->spectrum[size - bin]);
}
