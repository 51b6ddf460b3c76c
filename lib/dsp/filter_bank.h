/* Spectra by Morlet wavelets or the Hilbert transform. */
#pragma once

#include "dsp/spectral_estimator.h"

SpectralEstimator *filter_bank_new(const EstimatorPlan *plan);
Reach filter_bank_reach(const EstimatorPlan *plan, size_t band);
size_t filter_bank_filter_count(const EstimatorPlan *plan, size_t band);
size_t filter_bank_look_count(const EstimatorPlan *plan, size_t length);
