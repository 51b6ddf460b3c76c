#include "model/prior.h"

#include <math.h>
#include <string.h>

static const char *const family_names[] = {"flat", "beta", "gamma", "normal"};

const char *prior_family_name(PriorFamily family) {
    return family_names[family];
}

PriorFamily prior_family_named(const char *name) {
    PriorFamily family = 0;
    while (family < PRIOR_FAMILY_COUNT && strcmp(name, family_names[family]) != 0) {
        family++;
    }
    return family;
}

const char *prior_fault(Prior prior, Interval range) {
    if (prior.family == PRIOR_FLAT) {
        return NULL;
    }
    if ((prior.family != PRIOR_NORMAL && !isfinite(range.from)) ||
        (prior.family == PRIOR_BETA && !isfinite(range.to))) {
        return "does not suit its range; try normal";
    }
    if ((prior.family != PRIOR_NORMAL && prior.a < 1) ||
        (prior.family == PRIOR_BETA && prior.b < 1)) {
        return "is infinite at a bound; give shapes of 1 or more";
    }
    return prior.b >= 1e-60 && prior.b <= 1e60 && fabs(prior.a) <= 1e60
               ? NULL
               : "needs a scale or SD from 1e-60, and no number beyond 1e60";
}

/* lgamma itself writes a global, and fits run on several threads. */
static double log_gamma(double x) {
    int sign;
    return lgamma_r(x, &sign);
}

Penalty penalty_of(Prior prior, Interval range) {
    Penalty penalty = {.support = range};
    if (prior.family == PRIOR_BETA) {
        penalty.constant = log_gamma(prior.a) + log_gamma(prior.b) - log_gamma(prior.a + prior.b) +
                           (prior.a + prior.b - 1) * log(range.to - range.from);
        penalty.low = prior.a - 1;
        penalty.high = prior.b - 1;
    } else if (prior.family == PRIOR_GAMMA) {
        penalty.constant = log_gamma(prior.a) + prior.a * log(prior.b) - range.from / prior.b;
        penalty.low = prior.a - 1;
        penalty.linear = 1 / prior.b;
    } else if (prior.family == PRIOR_NORMAL) {
        penalty.constant = log(prior.b * sqrt(2 * M_PI));
        penalty.quadratic = 1 / (prior.b * prior.b);
        penalty.centre = prior.a;
    }
    return penalty;
}

double penalty_at(const Penalty *penalty, double x) {
    double offset = x - penalty->centre;
    double sum = penalty->constant + penalty->linear * x + penalty->quadratic * offset * offset / 2;
    if (penalty->low > 0) {
        sum -= penalty->low * log(x - penalty->support.from);
    }
    if (penalty->high > 0) {
        sum -= penalty->high * log(penalty->support.to - x);
    }
    return sum;
}
