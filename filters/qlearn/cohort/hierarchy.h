/* A cohort of subjects whose traits are normal about shared centres. */
#pragma once

#include "model/kernel.h"
#include "model/traits.h"

enum { MAX_EFFECTS = 32, CHAIN_COUNT = DOUBLE_LANES };
/* The likelihoods of this many consecutive subjects, a team, are computed together. */
enum { TEAM_SIZE = LANES / CHAIN_COUNT };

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

    /* Both take the parameters' own values, a chain in each lane and MAX_TRAITS to a subject. Calls
     * for different subjects may come from `worker_count` threads at once. */
    void (*log_likelihoods)(void *context, size_t team, const Doubles *values, Doubles *results);
    void (*gradient)(void *context, size_t subject, const Doubles *values, Doubles *gradient);
    void *context;
    size_t worker_count;
} CohortHierarchy;

static inline size_t team_count(const CohortHierarchy *hierarchy) {
    return divide_up(hierarchy->subject_count, TEAM_SIZE);
}

static inline size_t team_size(const CohortHierarchy *hierarchy, size_t team) {
    return size_min(TEAM_SIZE, hierarchy->subject_count - team * TEAM_SIZE);
}
