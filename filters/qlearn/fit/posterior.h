/* The posterior near a fit, taken as normal on logit and log scales (Laplace's method). */
#pragma once

#include "qlearn/fit/objective.h"

typedef struct {
    Objective objective; /* whose positions these are */
    bool found;          /* false where the posterior has no rounded peak */
    Coordinates peak;    /* which is near the median */
    double covariance[MAX_VARIABLES * MAX_VARIABLES]; /* by row, with objective.count in each */
} Posterior;

/* The model must have a fitted parameter. */
void posterior_near(Posterior *posterior, const Sequence *sequence, const Parameters *start);

/* Widens an interval for each Quantity to hold its central 95%. */
void posterior_extend(const Posterior *posterior, Interval *intervals);
/* Whether an interval is narrow enough to say something about its parameter. */
bool interval_determines(Interval interval, const Parameter *parameter);
