/* The marginal likelihood of one subject's trials, by adaptive importance sampling.
 *
 * Points are drawn evenly from a mixture: a component at each peak of the posterior, and a broad
 * one that covers the prior. Round by round the mixture is fitted to the weighted points, and split
 * where it fits badly, until the integral is known well enough. No random numbers are used. */
#pragma once

#include "qlearn/fit/fit.h"

typedef struct {
    float *nodes;
} Integrator;

/* Released with integrator_free. */
Integrator integrator_of(const Model *model);
void integrator_free(Integrator *integrator);

typedef struct Mixture Mixture;
/* Accepts NULL. */
void mixture_free(Mixture *mixture);

/* NAN where a prior is flat. `mixture` is optional. It starts as NULL and keeps the posterior's
 * shape, which saves the next such call the rounds that would find it. The caller frees it. */
double log_marginal_likelihood(const Integrator *integrator, const Sequence *sequence,
                               const ModelFit *fit, Mixture **mixture);
