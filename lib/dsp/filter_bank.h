/* Band power by Morlet wavelets or the Hilbert transform. */
#pragma once

#include "dsp/meter.h"

Meter *filter_bank_new(const MeterPlan *plan);
Reach filter_bank_reach(const MeterPlan *plan, size_t band);
