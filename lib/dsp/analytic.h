/* The outputs of up to eight analytic filters, side by side in the lanes of a vector.
 *
 * A filter's band is narrow, so one short single-precision inverse FFT of the bins that it passes
 * gives its output on a coarse grid. A quintic spline, whose own response has been divided out of
 * the gains, then gives the output at any time, within about 1e-5 of its amplitude. */
#pragma once

#include "dsp/lane_fourier.h"
#include "dsp/passband.h"

#include <complex.h>

typedef struct Analytic Analytic;

/* For frames of `size` samples. */
Analytic *analytic_new(const Passband *passbands, size_t count, size_t size);
void analytic_free(Analytic *analytic);

/* The bins that analytic_filter reads. Those that no filter passes may hold any finite value. */
Span analytic_bins(const Analytic *analytic);
/* Filters a frame, given a pointer to bin 0 of its spectrum. */
void analytic_filter(Analytic *analytic, const float complex *spectrum);

/* Either of these says where the frames that follow will be read. Rows count from the start of the
 * frame, ascend, and keep the filters' reach from its ends. */
void analytic_plan_sums(Analytic *analytic, const int64_t *edges, size_t edge_count);
void analytic_plan_points(Analytic *analytic, const int64_t *rows, size_t count);

/* The power of each filter, summed over the rows from each edge up to the next. */
void analytic_sums(const Analytic *analytic, Floats *sums);
/* The output of each filter at one of the points. */
void analytic_point(const Analytic *analytic, size_t point, Complexes *values);
