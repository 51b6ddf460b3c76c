/* The posterior near a fit, taken as normal on logit and log scales (Laplace's method). */
#pragma once

#include "learn/choice/likelihood.h"

typedef struct {
    bool found;        /* false where the posterior has no rounded peak */
    Parameters centre; /* its peak on those scales, which is near the median */
    Parameters spread; /* SDs on those scales; zero for a fixed parameter */
    double rate_correlation;
    double log_evidence;
} Posterior;

Posterior posterior_near(Likelihood *likelihood, const Parameters *start);

/* Each is the central 95%, widened where necessary to hold the `estimate`. NAN if not found. */
Interval posterior_interval(const Posterior *posterior, const ChoiceModel *model,
                            const Parameters *estimate, Parameter parameter);
Interval posterior_bias_interval(const Posterior *posterior, const ChoiceModel *model,
                                 const Parameters *estimate);
/* Whether an interval is narrow enough to say something about its parameter. */
bool interval_determines(Interval interval, const ChoiceModel *model, Parameter parameter);

/* The mean and the mean square of a parameter. */
void posterior_moments(const Posterior *posterior, const ChoiceModel *model, Parameter parameter,
                       double *mean, double *mean_square);
