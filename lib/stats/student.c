#include "stats/student.h"

#include <gsl/gsl_cdf.h>

Estimate student_mean(const Moments *sample) {
    return (Estimate){moments_mean(sample), moments_sem(sample), (double)sample->count - 1};
}

static double squares_about_mean(const Moments *sample) {
    return sample->count < 2 ? 0 : moments_variance(sample) * (double)(sample->count - 1);
}

double student_pooled_variance(const Moments *a, const Moments *b) {
    return (squares_about_mean(a) + squares_about_mean(b)) / ((double)(a->count + b->count) - 2);
}

Estimate student_pooled_difference(const Moments *a, const Moments *b) {
    double na = (double)a->count;
    double nb = (double)b->count;
    return (Estimate){moments_mean(a) - moments_mean(b),
                      sqrt(student_pooled_variance(a, b) * (1 / na + 1 / nb)), na + nb - 2};
}

Estimate student_welch_difference(const Moments *a, const Moments *b) {
    double na = (double)a->count;
    double nb = (double)b->count;
    double va = moments_variance(a) / na;
    double vb = moments_variance(b) / nb;
    double share = va / (va + vb);
    double df = 1 / (share * share / (na - 1) + (1 - share) * (1 - share) / (nb - 1));
    return (Estimate){moments_mean(a) - moments_mean(b), sqrt(va + vb), df};
}

/* The finite series for whole degrees of freedom (Abramowitz and Stegun 26.7.3 and 26.7.4). */
static double p_by_series(double t, unsigned df) {
    double cosine_squared = df / (df + t * t);
    double sum = 0;
    double term = 1;
    for (unsigned k = df % 2 + 2; k <= df; k += 2) {
        sum += term;
        term *= cosine_squared * (k - 1) / k;
    }
    double tangent = t / sqrt(df);
    return 1 - (df % 2 ? M_2_PI * (atan(tangent) + tangent * cosine_squared * sum)
                       : tangent * sqrt(cosine_squared) * sum);
}

double student_p(Estimate estimate) {
    double t = fabs(estimate.value / estimate.error);
    if (isnan(t) || !(estimate.df > 0)) {
        return NAN;
    }
    /* With few degrees of freedom GSL is ten times slower, but the series cancels in the tail. */
    if (t < 5 && estimate.df <= 30 && estimate.df == floor(estimate.df)) {
        return p_by_series(t, (unsigned)estimate.df);
    }
    return isinf(t * t) ? 0 : 2 * gsl_cdf_tdist_Q(t, estimate.df);
}

/* The quantile is found by iteration, and cell after cell of a map asks for the same few. */
double student_critical(double df, double confidence) {
    enum { KEPT = 4 };
    static _Thread_local struct {
        double df;
        double confidence;
        double t;
    } kept[KEPT];
    static _Thread_local size_t oldest;
    for (size_t i = 0; i < KEPT; i++) {
        if (kept[i].df == df && kept[i].confidence == confidence) {
            return kept[i].t;
        }
    }
    oldest = (oldest + 1) % KEPT;
    kept[oldest].df = df;
    kept[oldest].confidence = confidence;
    return kept[oldest].t = gsl_cdf_tdist_Qinv((1 - confidence) / 2, df);
}

Interval student_interval(Estimate estimate, double confidence) {
    if (isnan(estimate.error) || !(estimate.df > 0)) {
        return (Interval){NAN, NAN};
    }
    double margin = estimate.error * student_critical(estimate.df, confidence);
    return (Interval){estimate.value - margin, estimate.value + margin};
}
