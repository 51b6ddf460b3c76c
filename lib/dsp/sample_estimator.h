/* An estimator whose ring has a track of samples for each channel. */
#pragma once

#include "dsp/spectral_estimator.h"
#include "dsp/tiles.h"

typedef struct {
    SpectralEstimator estimator;
    Tiles tiles;
    Loader loader;
} SampleEstimator;

/* Fills in all but the `measure` and `free` steps. */
void sample_estimator_init(SampleEstimator *estimator, const EstimatorPlan *plan);
void sample_estimator_release(SampleEstimator *estimator);
