/* Fitting a model to one subject's choices. */
#pragma once

#include "learn/choice/likelihood.h"

typedef struct {
    Parameters parameters;
    double nll;
    double nlpp;     /* nll less the log priors of the fitted parameters */
    Extremes rivals; /* of the points seen whose nlpp is within Z_95^2 / 2 of this one */
} ChoiceFit;

/* Whether this many scored trials are worth fitting. */
bool fit_is_possible(const ChoiceModel *model, size_t scored_count);

/* The global minimum of nlpp, for a model without trends. */
ChoiceFit fit_globally(Likelihood *likelihood);
/* The minimum that lies downhill of `start`, with nlpp good to about 1e-4. */
ChoiceFit fit_locally(Likelihood *likelihood, const Parameters *start);

/* Cuts the scored trials into blocks, and sums the nll of each under a fit to the others. Every
 * trial is learned from throughout. NAN if the blocks leave too little to fit. */
double fit_held_out(const ChoiceModel *model, ChoiceData data, size_t fold_count);
