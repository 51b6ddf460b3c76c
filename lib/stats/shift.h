/* Harris's linear-shift test (2020) of whether two series are related. It holds its error rate
 * however slowly they drift, provided that y is stationary.
 *
 * The middle of x, less `reach` values at each end, is correlated with y at every shift from -reach
 * to reach. If m shifts, zero included, attain the unshifted |rho|, p = min(1, m / (reach + 1)). */
#pragma once

#include <stddef.h>

enum { SHIFT_LEAST_REACH = 19 }; /* any less, and p could not be 0.05 */

typedef struct {
    size_t count;
    size_t reach;
    size_t size;    /* of the Fourier transform; 0 where the products are summed one by one */
    double *middle; /* or its spectrum */
    double *padded;
    double *spectrum;
    double *rho; /* the latest correlations */
} Shifter;

/* `wanted` or, where that is 0, a tenth of the values. 0 when the series are too short for it. */
size_t shift_reach(size_t count, size_t wanted);

/* `middle` has count - 2 reach values, with a mean of 0 and a sum of squares of 1. FFTW's planner
 * makes this a function for the main thread. */
Shifter shifter_of(const double *middle, size_t count, size_t reach);
/* Gives 2 reach + 1 correlations in order of shift, NAN where y is constant. y is centred. */
const double *shifter_correlate(Shifter *shifter, const double *y);
void shifter_free(Shifter *shifter);

/* m and p, from such correlations. */
size_t shifts_attaining(const double *rho, size_t reach);
double shift_p(const double *rho, size_t reach);
