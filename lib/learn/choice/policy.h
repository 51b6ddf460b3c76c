/* With the learning parameters held, the likelihood is convex in beta and stickiness: it is a
 * logistic regression on the margins. This solves it roughly, in single precision, to rank the
 * points of a scan. No reported number comes from here. */
#pragma once

#include "learn/choice/likelihood.h"

typedef struct {
    double beta;
    double stickiness;
    double penalty; /* of these two */
    double cost;    /* nll plus the penalty */
} PolicyFit;

typedef struct {
    const Likelihood *likelihood;
    Penalty beta_penalty;
    Penalty stickiness_penalty;
    Floats *margins;         /* of the points in hand, in units of the reward scale */
    double usual_stickiness; /* that of the latest points, and so a good guess for the next */
} PolicyFitter;

PolicyFitter policy_fitter(const Likelihood *likelihood);
void policy_fitter_free(PolicyFitter *fitter);

/* Fits FLOAT_LANES points from `first` on, whose margins the likelihood holds. It spends little on
 * those whose cost will clearly exceed `cutoff`. */
void policy_fit(PolicyFitter *fitter, size_t first, double cutoff, PolicyFit *fits);
