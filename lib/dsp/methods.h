/* The estimator of a plan's method. */
#pragma once

#include "dsp/spectral_estimator.h"

/* This does not need the plan's windows. */
Reach estimator_reach(const EstimatorPlan *plan, size_t band);
/* The rows by which a band's estimate shows what is yet to come, enough to matter. */
double estimator_lookahead(const EstimatorPlan *plan, size_t band);

/* None if the windows are too short to tell the band apart. Every band must have some. */
size_t estimator_component_count(const EstimatorPlan *plan, size_t band);
/* In a window of this many rows. */
size_t estimator_look_count(const EstimatorPlan *plan, size_t length);

SpectralEstimator *estimator_new(const EstimatorPlan *plan);
