/* Analytic filters of similar length, applied by overlap-save: the rows to measure are cut into
 * tiles, and each is transformed with a margin as long as the filters reach. */
#pragma once

#include "dsp/passband.h"
#include "dsp/spectral_estimator.h"

typedef struct {
    Passband passband;
    size_t band;
    size_t component;
    double weight; /* in its band's mean, and per Hz */
} BankFilter;

/* Windows x looks x tracks x components. */
typedef struct {
    float complex *values;
    size_t look_count;
    size_t component_count;
} Coefficients;

typedef struct FilterRange FilterRange;

/* The filters are in the order of their bands. The plan must outlive the range. */
FilterRange *filter_range_new(const EstimatorPlan *plan, const BankFilter *filters, size_t count);
void filter_range_free(FilterRange *range);

/* Adds its filters' share of the power of some outputs. */
void filter_range_measure(FilterRange *range, Windows windows, Span outputs, float *power);
/* Writes its filters' coefficients for some tracks. */
void filter_range_transform(FilterRange *range, Windows windows, Span tracks,
                            Coefficients coefficients);
