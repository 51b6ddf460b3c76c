/* Spectra by Welch's method or by multitapers: the mean periodogram of tapered segments that
 * overlap by half, each less its own mean. */
#pragma once

#include "dsp/spectral_estimator.h"

SpectralEstimator *periodogram_new(const EstimatorPlan *plan);
size_t periodogram_segment_size(const EstimatorPlan *plan);
/* The multitapers' product of time and half the bandwidth. */
double periodogram_taper_product(const EstimatorPlan *plan);
size_t periodogram_bin_count(const EstimatorPlan *plan, size_t band);
size_t periodogram_look_count(const EstimatorPlan *plan, size_t length);
