/* Does the bias drift? A likelihood-ratio test of a trend in the difference of the rates' logits,
 * in models/internal/drift.model, calibrated by a parametric bootstrap. */
#pragma once

#include "model/settings.h"
#include "model/trials.h"

#include <gsl/gsl_rng.h>

/* Starts as {0}, and is released with drift_test_free, after a failure too. */
typedef struct {
    const Model *fitted; /* whose trials are tested */
    ModelText text;
    TaskDesign design;
    Model *model;
    size_t time; /* which field */
} DriftTest;

typedef struct {
    double bias_first; /* of the drifting model, on the first trial */
    double bias_last;
    double statistic; /* twice the rise in the log posterior */
    double z;
    double p;
    size_t resamples; /* how many were needed */
} BiasDrift;

/* Whether the model has two fitted rates, and scores choices that are rewarded. */
bool drift_applies(const Model *model);
CHECKED bool drift_test_init(DriftTest *test, const Model *fitted, const ModelSettings *settings,
                             Error *err);
void drift_test_free(DriftTest *test);

/* May run on any thread. */
BiasDrift drift_test_run(const DriftTest *test, const Trials *trials, size_t most_resamples,
                         gsl_rng *rng);
