/* The spectrum of windows of a signal, by one of several methods: band power as a one-sided
 * density, or the complex coefficients that it is made of.
 *
 * A measurement depends on the windows asked for and on the samples of their stretch, and on
 * nothing else. */
#pragma once

#include "base/scalar.h"
#include "dsp/ring_buffer.h"
#include "dsp/transform.h"

#include <complex.h>

typedef enum {
    ESTIMATOR_MORLET,
    ESTIMATOR_HILBERT,
    ESTIMATOR_WELCH,
    ESTIMATOR_MULTITAPER,
    ESTIMATOR_CAUSAL
} EstimatorMethod;

/* The tracks whose mean is one output. */
typedef struct {
    size_t count;
    size_t *tracks;
} Pool;

/* The arrays must outlive the estimator. */
typedef struct {
    EstimatorMethod method;
    Layout layout;
    double rate;
    size_t track_count;     /* the channels to measure */
    const size_t *channels; /* their places in a row */
    const double *gains;    /* and their gains */
    size_t output_count;
    const Pool *pools;
    size_t band_count;
    const Interval *bands; /* Hz, above 0 and up to half the rate; may have no width */
    double resolution;     /* Hz: between wavelets, or between Welch's bins */
    Interval cycles;       /* of the filters at the two ends of `span`, and in proportion between */
    Interval span;         /* Hz: from the lowest band to the highest */
    const double *spreads; /* Hz: NULL, or for each band 0 or the softness of its own edges */
    double bandwidth;      /* Hz: that the tapers smooth over; NAN for 8 / the window's length */
    size_t shortest;       /* rows in the shortest window */
    size_t extent;         /* rows that the windows of one request usually cover */
    bool wants_phase;      /* it will be asked for coefficients, and not for power */
    double spacing;        /* rows between a filter's coefficients; 0 to suit the quickest */
} EstimatorPlan;

/* The rows that a band needs on each side of a window. */
typedef struct {
    double before;
    double after;
} Reach;

/* Windows that lie within one stretch of a ring. Where a band's reach passes an end of the stretch,
 * its values mean nothing. */
typedef struct {
    const RingBuffer *ring;
    Span stretch;
    const Span *spans;
    size_t count;
} Windows;

typedef struct SpectralEstimator SpectralEstimator;
struct SpectralEstimator {
    EstimatorPlan plan;
    /* NULL where the ring has the tracks' samples. Otherwise this fills a ring with a track for
     * each output and band, and `fresh` says that the rows begin a stretch. */
    void (*record)(SpectralEstimator *estimator, RingBuffer *ring, Rows rows, bool fresh);
    /* Fills `power`, which is windows x outputs x bands and starts as zero. */
    void (*measure)(SpectralEstimator *estimator, Windows windows, float *power);
    /* Fills windows x looks x tracks x components, for windows of one length. A look is a time, or
     * a segment under one taper. A component is a filter or a bin; a band's lie together. */
    void (*transform)(SpectralEstimator *estimator, Windows windows, float complex *coefficients);
    void (*free)(SpectralEstimator *estimator);
};

/* In Hz. A band of no width is widened to the plan's resolution. */
static inline Interval estimator_band_edges(const EstimatorPlan *plan, size_t band) {
    Interval edges = plan->bands[band];
    double half = edges.from < edges.to ? 0 : fmin(plan->resolution, edges.from) / 2;
    return (Interval){edges.from - half, fmin(edges.to + half, plan->rate / 2)};
}

static inline bool estimator_uses_filters(EstimatorMethod method) {
    return method == ESTIMATOR_MORLET || method == ESTIMATOR_HILBERT;
}
