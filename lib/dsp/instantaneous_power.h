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

typedef struct InstantaneousPower InstantaneousPower;

/* For spectra of `size` samples. Each filter gives a one-sided density, a cycle a sample being the
 * unit of frequency. */
InstantaneousPower *instantaneous_power_new(const Interval *passbands, size_t count, size_t size);
void instantaneous_power_free(InstantaneousPower *instant);

/* How many of a spectrum's bins it reads. */
size_t instantaneous_power_bin_count(const InstantaneousPower *instant);

/* Adds the power of a channel whose samples, times `gain`, are in the wanted unit. */
void instantaneous_power_add(InstantaneousPower *instant, const double complex *spectrum,
                             double gain);
/* Writes the sum so far to `fourier->signal`, and starts another. */
void instantaneous_power_take(InstantaneousPower *instant, Fourier *fourier);
