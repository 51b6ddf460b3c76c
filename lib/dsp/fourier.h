/* The low bins of a real signal's Fourier transform, and back. Nothing is normalised.
 *
 * The signal is taken as a complex one of half the length. FFTW plans that in a tenth of the time
 * that it needs for a real transform, and only the bins that are wanted have to be untangled. Plans
 * are estimated and never timed, so that every run gives the same results. */
#pragma once

#include "base/simd.h"
#include "dsp/ring_buffer.h"

#include <complex.h>
#include <stddef.h>

#include <fftw3.h>

/* In single precision, as samples are. */
typedef struct {
    size_t size;
    float *signal;           /* with room for one more vector */
    float complex *spectrum; /* size / 2 + 1 bins */
    float complex *tangled;
    float complex *twiddles;
    fftwf_plan plan;
} Fourier;

/* In double precision, for power, whose range is the square of the samples'. */
typedef struct {
    size_t size;
    double complex *spectrum;
    double *signal;
    double complex *tangled;
    double complex *twiddles;
    fftw_plan plan;
} InverseFourier;

/* The first size from `least` on that is even and that FFTW is quick at. */
size_t fourier_size(size_t least);

/* `size` is even. */
Fourier fourier_new(size_t size);
void fourier_free(Fourier *fourier);
/* From `signal` to the first `bin_count` bins of `spectrum`. */
void fourier_run(Fourier *fourier, size_t bin_count);

InverseFourier inverse_fourier_new(size_t size);
/* Accepts a zeroed one. */
void inverse_fourier_free(InverseFourier *inverse);
/* The reverse, taking the other bins as zero. */
void inverse_fourier_run(InverseFourier *inverse, size_t bin_count);

/* A bin from -size up to 2 x size. A filter may spill past zero or the Nyquist frequency, into the
 * mirror image of the spectrum. */
static inline float complex fourier_bin(const Fourier *fourier, int64_t bin) {
    int64_t size = (int64_t)fourier->size;
    bin += bin < 0 ? size : 0;
    bin -= bin >= size ? size : 0;
    return 2 * bin <= size ? fourier->spectrum[bin] : conjf(fourier->spectrum[size - bin]);
}

/* Writes `gain` times each of some such bins. */
void fourier_copy(const Fourier *fourier, Span bins, float gain, float complex *out);
