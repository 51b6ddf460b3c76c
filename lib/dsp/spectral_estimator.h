/* Band power over windows of a signal, as a one-sided density, by one of several methods.
 *
 * An estimator records the signal on a ring, and measures on request. A measurement depends on the
 * windows asked for and on the samples of their stretch, and on nothing else. */
#pragma once

#include "base/scalar.h"
#include "dsp/ring_buffer.h"
#include "dsp/tiles.h"

typedef enum {
    ESTIMATOR_MORLET,
    ESTIMATOR_HILBERT,
    ESTIMATOR_WELCH,
    ESTIMATOR_CAUSAL
} EstimatorMethod;

/* The arrays must outlive the estimator. */
typedef struct {
    EstimatorMethod method;
    Layout layout;
    double rate;
    size_t channel_count;   /* those to measure */
    const size_t *channels; /* their places in a row */
    const double *gains;    /* and their gains */
    bool per_channel;       /* otherwise there is one output, their mean */
    size_t band_count;
    const Interval *bands; /* Hz, above 0 and up to half the rate; may have no width */
    double resolution;     /* Hz: between wavelets, or between Welch's bins */
    size_t shortest;       /* rows in the shortest window */
    size_t extent;         /* rows that the windows of one request usually cover */
    size_t capacity;       /* rows on the ring */
} EstimatorPlan;

/* The rows that a band needs on each side of a window. */
typedef struct {
    double before;
    double after;
} Reach;

/* Windows of one length, in order, that lie within one stretch of the ring. */
typedef struct {
    Span stretch;
    const int64_t *starts;
    size_t count;
    int64_t length;
} Windows;

typedef struct SpectralEstimator SpectralEstimator;
struct SpectralEstimator {
    EstimatorPlan plan;
    RingBuffer ring;
    /* Takes at most tiles_chunk rows. `fresh` when they begin a stretch. */
    void (*record)(SpectralEstimator *estimator, Rows rows, bool fresh);
    /* Adds to `power`, which is windows x outputs x bands. A sample within reach that is not finite
     * gives NaN. Where the reach passes an end of the stretch, the value means nothing. */
    void (*measure)(SpectralEstimator *estimator, Windows windows, double *power);
    void (*free)(SpectralEstimator *estimator);
};

static inline size_t estimator_output_count(const EstimatorPlan *plan) {
    return plan->per_channel ? plan->channel_count : 1;
}

/* Output o is the mean of this many channels, from channel o on. */
static inline size_t estimator_pool_size(const EstimatorPlan *plan) {
    return plan->per_channel ? 1 : plan->channel_count;
}

size_t estimator_track_count(const EstimatorPlan *plan);

/* In Hz. A band of no width is widened to the plan's resolution. */
Interval estimator_band_edges(const EstimatorPlan *plan, size_t band);

static inline double *estimator_result(const EstimatorPlan *plan, double *power, size_t window,
                                       size_t output) {
    return power + (window * estimator_output_count(plan) + output) * plan->band_count;
}
