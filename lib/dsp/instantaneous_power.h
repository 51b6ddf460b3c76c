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

#include "dsp/fourier.h"
#include "dsp/passband.h"

typedef struct InstantaneousPower InstantaneousPower;

/* For spectra of `size` samples. */
InstantaneousPower *instantaneous_power_new(const Passband *passbands, size_t count, size_t size);
void instantaneous_power_free(InstantaneousPower *instant);

/* Adds the power of a channel whose spectrum, times `gain`, is in the wanted unit. */
void instantaneous_power_add(InstantaneousPower *instant, const Fourier *fourier, double gain);
/* Writes the sum so far to `inverse->signal`, and starts another. */
void instantaneous_power_take(InstantaneousPower *instant, InverseFourier *inverse);
