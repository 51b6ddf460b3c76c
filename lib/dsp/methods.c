#include "dsp/methods.h"

#include "dsp/causal.h"
#include "dsp/filter_bank.h"
#include "dsp/welch.h"

Reach estimator_reach(const EstimatorPlan *plan, size_t band) {
    switch (plan->method) {
    case ESTIMATOR_WELCH:
        return (Reach){0, 0};
    case ESTIMATOR_CAUSAL:
        return causal_reach(plan, band);
    default:
        return filter_bank_reach(plan, band);
    }
}

bool estimator_resolves(const EstimatorPlan *plan, size_t band) {
    return plan->method != ESTIMATOR_WELCH || welch_resolves(plan, band);
}

SpectralEstimator *estimator_new(const EstimatorPlan *plan) {
    switch (plan->method) {
    case ESTIMATOR_WELCH:
        return welch_new(plan);
    case ESTIMATOR_CAUSAL:
        return causal_new(plan);
    default:
        return filter_bank_new(plan);
    }
}
