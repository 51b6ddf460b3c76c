/* The estimator of a plan's method. */
#pragma once

#include "dsp/spectral_estimator.h"

/* This needs only the plan's method, rate, channels, bands and resolution. */
Reach estimator_reach(const EstimatorPlan *plan, size_t band);

/* Whether the windows are long enough to tell a band apart. Every band must pass. */
bool estimator_resolves(const EstimatorPlan *plan, size_t band);
SpectralEstimator *estimator_new(const EstimatorPlan *plan);
