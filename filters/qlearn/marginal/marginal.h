/* The marginal likelihood of one subject's trials, by adaptive importance sampling.
 *
 * Points are drawn evenly from a mixture: a component at each peak of the posterior, and a broad
 * one that covers the prior. Round by round the mixture is fitted to the weighted points, and split
 * where it fits badly, until the integral is known well enough. No random numbers are used. */
#pragma once

#include "model/likelihood.h"
#include "model/traits.h"

typedef struct {
    float *nodes;
} Integrator;

/* Released with integrator_free. */
Integrator integrator_of(const Model *model);
void integrator_free(Integrator *integrator);

/* `peaks` are local optima, the best first. NAN where a prior is flat. The model must have a fitted
 * parameter, and be compiled by fit_compile. */
double log_marginal_likelihood(const Integrator *integrator, const Sequence *sequence,
                               const Parameters *peaks, size_t peak_count);
