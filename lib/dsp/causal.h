/* Band power with no look-ahead. */
#pragma once

#include "dsp/meter.h"

Meter *causal_new(const MeterPlan *plan);
Reach causal_reach(const MeterPlan *plan, size_t band);
