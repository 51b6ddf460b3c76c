#include "learn/choice/prior.h"

#include <math.h>

const char *prior_family_name(PriorFamily family) {
    static const char *const names[] = {"flat", "beta", "gamma", "normal"};
    return names[family];
}

Prior prior_with_moments(PriorFamily family, Interval range, double mean, double variance) {
    const double least_shape = 1.1;
    if (family == PRIOR_BETA) {
        double width = range.to - range.from;
        double share = (mean - range.from) / width;
        double total = share * (1 - share) * width * width / variance - 1;
        total = fmax(total, least_shape / fmin(share, 1 - share));
        return (Prior){family, share * total, (1 - share) * total};
    }
    if (family == PRIOR_GAMMA) {
        double shape = fmax(mean * mean / variance, least_shape);
        return (Prior){family, shape, mean / shape};
    }
    return (Prior){family, mean, sqrt(variance)};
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
        penalty.constant = log_gamma(prior.a) + prior.a * log(prior.b);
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

double penalty_smooth_slope(const Penalty *penalty, double x) {
    return penalty->linear + penalty->quadratic * (x - penalty->centre);
}
