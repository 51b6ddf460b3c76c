/* A cohort of subjects whose traits are normal about shared centres. */
#pragma once

#include "model/traits.h"

enum { MAX_EFFECTS = 32, CHAIN_COUNT = DOUBLE_LANES };

/* A subject's traits move by coefficient * covariate * direction. */
typedef struct {
    const char
        *name; /* PARAMETER:COLUMN for a slope, and PARAMETER:COLUMN=LABEL for a difference */
    double direction[MAX_TRAITS];
    double *covariates; /* one for each subject */
    double origin;      /* what was taken from a slope's column to give those; otherwise NAN */
    double prior_sd;    /* of the coefficient, about zero */
} Effect;

typedef struct {
    Traits traits;
    size_t subject_count;
    size_t effect_count;
    Effect effects[MAX_EFFECTS];

    /* A subject's log likelihood at a point in each lane, and its gradient unless that is NULL.
     * Calls for different subjects may come from `worker_count` threads at once. */
    void (*log_likelihood)(void *context, size_t subject, const Doubles *values, Doubles *result,
                           Doubles *gradient);
    void *context;
    size_t worker_count;
} Hierarchy;
