#include "dsp/meter.h"

#include <math.h>

size_t meter_track_count(const MeterPlan *plan) {
    return plan->method == METER_CAUSAL ? meter_output_count(plan) * plan->band_count
                                        : plan->channel_count;
}

Interval meter_band_edges(const MeterPlan *plan, size_t band) {
    Interval edges = plan->bands[band];
    double half = edges.from < edges.to ? 0 : fmin(plan->resolution, edges.from) / 2;
    return (Interval){edges.from - half, fmin(edges.to + half, plan->rate / 2)};
}
