/* The instantaneous power that some analytic filters pass, summed over filters and channels.
 *
 * A filter with gains H makes z(t) = sum_j H[j] X[j] e^(i j t) of a spectrum X, so |z|^2 has the
 * Fourier coefficients
 *
 *     P[d] = sum_j H[j] H[j + d] X[j + d] conj(X[j]).
 *
 * These add up across filters and channels, and one inverse transform of their sum gives the power
 * at every sample. */
#pragma once

#include "base/scalar.h"
#include "dsp/fourier.h"

/* A filter is given by its passband, in cycles a sample. Its edges are Gaussian, with a standard
 * deviation of a seventh of `from`; so a passband of no width is a Morlet wavelet of seven cycles.
 * This is how many samples it reaches to each side, when cut at five standard deviations. */
double passband_reach(Interval passband);

typedef struct Intensity Intensity;

/* For spectra of `size` samples. Each filter gives a one-sided density, a cycle a sample being the
 * unit of frequency. */
Intensity *intensity_new(const Interval *passbands, size_t count, size_t size);
void intensity_free(Intensity *intensity);

/* How many of a spectrum's bins it reads. */
size_t intensity_bin_count(const Intensity *intensity);

/* Adds the power of a channel whose samples, times `gain`, are in the wanted unit. */
void intensity_add(Intensity *intensity, const double complex *spectrum, double gain);
/* Writes the sum so far to `fourier->signal`, and starts another. */
void intensity_take(Intensity *intensity, Fourier *fourier);
