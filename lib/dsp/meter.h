/* Band power over windows of a signal, as a one-sided density, by one of several methods.
 *
 * A meter records the signal on a tape, and measures on request. A measurement depends on the
 * windows asked for and on the samples of their stretch, and on nothing else. */
#pragma once

#include "base/scalar.h"
#include "dsp/strips.h"
#include "dsp/tape.h"

typedef enum { METER_MORLET, METER_HILBERT, METER_WELCH, METER_CAUSAL } MeterMethod;

/* The arrays must outlive the meter. */
typedef struct {
    MeterMethod method;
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
    size_t capacity;       /* rows on the tape */
} MeterPlan;

/* The rows that a band needs on each side of a window. */
typedef struct {
    double before;
    double after;
} Reach;

/* Windows of one length, in order, that lie within one stretch of the tape. */
typedef struct {
    Span stretch;
    const int64_t *starts;
    size_t count;
    int64_t length;
} Windows;

typedef struct Meter Meter;
struct Meter {
    MeterPlan plan;
    Tape tape;
    /* Takes at most strips_chunk rows. `fresh` when they begin a stretch. */
    void (*record)(Meter *meter, Rows rows, bool fresh);
    /* Adds to `power`, which is windows x outputs x bands. A sample within reach that is not finite
     * gives NaN. Where the reach passes an end of the stretch, the value means nothing. */
    void (*measure)(Meter *meter, Windows windows, double *power);
    void (*free)(Meter *meter);
};

static inline size_t meter_output_count(const MeterPlan *plan) {
    return plan->per_channel ? plan->channel_count : 1;
}

/* Output o is the mean of this many channels, from channel o on. */
static inline size_t meter_pool_size(const MeterPlan *plan) {
    return plan->per_channel ? 1 : plan->channel_count;
}

size_t meter_track_count(const MeterPlan *plan);

/* In Hz. A band of no width is widened to the plan's resolution. */
Interval meter_band_edges(const MeterPlan *plan, size_t band);

static inline double *meter_result(const MeterPlan *plan, double *power, size_t window,
                                   size_t output) {
    return power + (window * meter_output_count(plan) + output) * plan->band_count;
}
