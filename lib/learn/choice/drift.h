/* Does the bias drift? A likelihood-ratio test of a trend in the difference of the rates' logits,
 * with their mean and beta free to drift either way, calibrated by a parametric bootstrap. */
#pragma once

#include "learn/choice/model.h"
#include "learn/choice/sequence.h"

#include <gsl/gsl_rng.h>

typedef struct {
    double bias_first; /* of the drifting model, on the first trial */
    double bias_last;
    double statistic; /* twice the fall in nlpp */
    double p;
    size_t resamples; /* how many were needed */
} BiasDrift;

/* Both rates must be fitted. */
BiasDrift drift_test(const ChoiceModel *model, ChoiceSequence sequence, size_t most_resamples,
                     gsl_rng *rng);
