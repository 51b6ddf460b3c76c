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

/* Widens the extremes to hold the central 95% of each parameter and of the bias. */
void posterior_extend(const Posterior *posterior, const ChoiceModel *model, Extremes *extremes);
/* Whether an interval is narrow enough to say something about its parameter. */
bool interval_determines(Interval interval, const ChoiceModel *model, Parameter parameter);

/* The mean and the mean square of a parameter. */
void posterior_moments(const Posterior *posterior, const ChoiceModel *model, Parameter parameter,
                       double *mean, double *mean_square);
