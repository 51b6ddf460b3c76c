/* Priors estimated from a cohort (empirical Bayes). */
#pragma once

#include "learn/choice/model.h"
#include "learn/choice/sequence.h"

enum { MAX_COHORT_ROUNDS = 200 };

typedef struct {
    ChoiceModel *model;  /* its priors are the estimate so far */
    const bool *learned; /* for each parameter: whether its prior is to be estimated */
    const ChoiceSequence *subjects;
    size_t subject_count;
    struct Member *members;
    size_t rounds;
    Parameters means; /* of the pooled posteriors */
    Parameters sds;
} Cohort;

/* Every subject must be long enough to fit. Released with cohort_free. */
Cohort cohort_start(ChoiceModel *model, const bool *learned, const ChoiceSequence *subjects,
                    size_t subject_count);
void cohort_free(Cohort *cohort);

/* One round of expectation-maximisation: each prior takes the mean and variance of the subjects'
 * pooled posteriors. False once the priors have settled. */
bool cohort_improve(Cohort *cohort);
