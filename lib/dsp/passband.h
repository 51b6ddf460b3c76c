/* An analytic band-pass filter with Gaussian edges. With no width, it is a Morlet wavelet. */
#pragma once

#include "dsp/ring_buffer.h"

/* In cycles a sample. */
typedef struct {
    double from;
    double to;
    double spread; /* the standard deviation of an edge: `from` over the number of cycles */
} Passband;

/* The standard deviation of its envelope in time, in samples. */
double passband_sigma(Passband passband);
/* How many samples it reaches to each side, when cut at five standard deviations. */
double passband_reach(Passband passband);
/* The samples over which its output's power changes: passband_sigma, or less for a wide band. */
double passband_time_scale(Passband passband);
/* The frequencies that it passes, from skirt to skirt, in cycles a sample. */
double passband_width(Passband passband);

/* The bins that it passes, in a spectrum of `size` samples. They are at most `size`. */
Span passband_bins(Passband passband, size_t size);
/* Its gain at each of those, for the caller to free. After an inverse transform that is not
 * normalised, white noise of unit variance has its one-sided density, 2. */
double *passband_gains(Passband passband, size_t size);
