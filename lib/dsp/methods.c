#include "dsp/methods.h"

#include "dsp/causal.h"
#include "dsp/filter_bank.h"
#include "dsp/periodogram.h"

/* At three standard deviations, a burst of 30 dB raises the estimate before it by under 0.5 dB. */
static const double LOOKAHEAD_SHARE = 3.0 / 5;

Reach estimator_reach(const EstimatorPlan *plan, size_t band) {
    if (estimator_uses_filters(plan->method)) {
        return filter_bank_reach(plan, band);
    }
    return plan->method == ESTIMATOR_CAUSAL ? causal_reach(plan, band) : (Reach){0, 0};
}

double estimator_lookahead(const EstimatorPlan *plan, size_t band) {
    return LOOKAHEAD_SHARE * estimator_reach(plan, band).after;
}

size_t estimator_component_count(const EstimatorPlan *plan, size_t band) {
    if (estimator_uses_filters(plan->method)) {
        return filter_bank_filter_count(plan, band);
    }
    return plan->method == ESTIMATOR_CAUSAL ? 1 : periodogram_bin_count(plan, band);
}

size_t estimator_look_count(const EstimatorPlan *plan, size_t length) {
    return estimator_uses_filters(plan->method) ? filter_bank_look_count(plan, length)
                                                : periodogram_look_count(plan, length);
}

SpectralEstimator *estimator_new(const EstimatorPlan *plan) {
    if (estimator_uses_filters(plan->method)) {
        return filter_bank_new(plan);
    }
    return plan->method == ESTIMATOR_CAUSAL ? causal_new(plan) : periodogram_new(plan);
}
