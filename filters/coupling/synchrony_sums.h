/* The sums run over samples, each of which is a cross-spectrum S of two tracks. Across trials, a
 * sample is a trial, whose looks are added up first. Otherwise each look is a sample.
 *
 * Inter-trial coherence is the phase locking of a track to a constant, at each look on its own. */
#pragma once

#include "coupling/statistic.h"
#include "dsp/lanes.h"

/* The sums of one link, in eight cells. Those that no measure needs are left out from the end. */
enum {
    CROSS_REAL, /* of S */
    CROSS_IMAGINARY,
    UNIT_REAL, /* of S / |S| */
    UNIT_IMAGINARY,
    LAG_SIZE,   /* of |Im S| */
    LAG_SQUARE, /* of (Im S)^2 */
    SUM_KINDS
};

typedef struct {
    CouplingStatistic statistic;
    const CouplingSettings *settings;
    const Pairs *pairs;
    const SpectraShape *shape;
    bool is_itc;
    bool needs_unit;
    size_t kept_looks;   /* that are cells of their own: lags x kept_looks x components */
    size_t summed_looks; /* in one sample */
    size_t vectors;      /* of cells */
    size_t tracks;       /* with the constant, for itc */
    float *scales;       /* a power of two for each track, that keeps |S|^2 within range */
    size_t slots;        /* the looks that a batch has room for */
    size_t filled;
    Floats *batch; /* vectors x tracks x parts x slots */
    Floats *power; /* vectors x tracks */
    size_t sum_count;
    Floats *sums; /* vectors x links x sum_count */
    double sample_count;
} Synchrony;

VECTOR_INLINE Floats *sums_of(const Synchrony *self, size_t link, size_t v) {
    return self->sums + (v * self->pairs->link_count + link) * self->sum_count;
}

/* Once the sizes are filled in. */
void synchrony_make_batch(Synchrony *self);
void synchrony_begin(CouplingStatistic *statistic, bool complete);
void synchrony_add(CouplingStatistic *statistic, const float complex *coefficients);
/* Brings the sums up to date with the looks that wait in the batch. */
void synchrony_add_batch(Synchrony *self);
