#include "dsp/spectral_estimator.h"

#include <math.h>

size_t estimator_track_count(const EstimatorPlan *plan) {
    return plan->method == ESTIMATOR_CAUSAL ? estimator_output_count(plan) * plan->band_count
                                            : plan->channel_count;
}

Interval estimator_band_edges(const EstimatorPlan *plan, size_t band) {
    Interval edges = plan->bands[band];
    double half = edges.from < edges.to ? 0 : fmin(plan->resolution, edges.from) / 2;
    return (Interval){edges.from - half, fmin(edges.to + half, plan->rate / 2)};
}
