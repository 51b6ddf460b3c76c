#include "dsp/methods.h"

#include "dsp/causal.h"
#include "dsp/filter_bank.h"
#include "dsp/welch.h"

Reach meter_reach(const MeterPlan *plan, size_t band) {
    switch (plan->method) {
    case METER_WELCH:
        return (Reach){0, 0};
    case METER_CAUSAL:
        return causal_reach(plan, band);
    default:
        return filter_bank_reach(plan, band);
    }
}

bool meter_resolves(const MeterPlan *plan, size_t band) {
    return plan->method != METER_WELCH || welch_resolves(plan, band);
}

Meter *meter_new(const MeterPlan *plan) {
    switch (plan->method) {
    case METER_WELCH:
        return welch_new(plan);
    case METER_CAUSAL:
        return causal_new(plan);
    default:
        return filter_bank_new(plan);
    }
}
