/* Band power by Welch's method. */
#pragma once

#include "dsp/meter.h"

Meter *welch_new(const MeterPlan *plan);
bool welch_resolves(const MeterPlan *plan, size_t band);
