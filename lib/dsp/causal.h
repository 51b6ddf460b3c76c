/* Band power with no look-ahead. */
#pragma once

#include "dsp/spectral_estimator.h"

SpectralEstimator *causal_new(const EstimatorPlan *plan);
Reach causal_reach(const EstimatorPlan *plan, size_t band);
