/* Random-effects model selection: each subject follows one of the models, drawn with unknown
 * frequencies under a flat prior (Stephan and others 2009; Rigoux and others 2014). */
#pragma once

#include <stddef.h>

enum { MAX_MODELS = 100 };

typedef struct {
    double frequencies[MAX_MODELS]; /* their posterior means */
    double exceedances[MAX_MODELS]; /* the probability that each is the most frequent */
    double omnibus_risk;            /* the probability that all are equally frequent */
} ModelSelection;

/* `log_evidences` is by subject and then model. */
ModelSelection select_models(const double *log_evidences, size_t subject_count, size_t model_count);
