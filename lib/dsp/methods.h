/* The methods behind dsp/meter.h, and what they share. */
#pragma once

#include "dsp/meter.h"

/* Morlet and Hilbert. */
Meter *filter_bank_new(const MeterPlan *plan);
Reach filter_bank_reach(const MeterPlan *plan, size_t band);

Meter *welch_new(const MeterPlan *plan);
bool welch_resolves(const MeterPlan *plan, size_t band);

Meter *causal_new(const MeterPlan *plan);
Reach causal_reach(const MeterPlan *plan, size_t band);

/* A meter whose tape has a track of samples for each channel. */
typedef struct {
    Meter meter;
    Strips strips;
    Loader loader;
} SampleMeter;

/* Fills in all but the `measure` and `free` steps. */
void sample_meter_init(SampleMeter *meter, const MeterPlan *plan);
void sample_meter_release(SampleMeter *meter);

/* In Hz. A band of no width is widened to the plan's resolution. */
Interval meter_band_edges(const MeterPlan *plan, size_t band);

static inline double *meter_result(const MeterPlan *plan, double *power, size_t window,
                                   size_t output) {
    return power + (window * meter_output_count(plan) + output) * plan->band_count;
}
