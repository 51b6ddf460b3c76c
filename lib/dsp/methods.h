/* The meter of a plan's method. */
#pragma once

#include "dsp/meter.h"

/* This needs only the plan's method, rate, channels, bands and resolution. */
Reach meter_reach(const MeterPlan *plan, size_t band);

/* Whether the windows are long enough to tell a band apart. Every band must pass. */
bool meter_resolves(const MeterPlan *plan, size_t band);
Meter *meter_new(const MeterPlan *plan);
