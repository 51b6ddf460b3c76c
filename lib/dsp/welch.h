/* Band power by Welch's method. */
#pragma once

#include "dsp/spectral_estimator.h"

SpectralEstimator *welch_new(const EstimatorPlan *plan);
bool welch_resolves(const EstimatorPlan *plan, size_t band);
