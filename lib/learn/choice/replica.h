/* Sequences that a model might have produced in a subject's place, for a parametric bootstrap. */
#pragma once

#include "learn/choice/learner.h"

#include <gsl/gsl_rng.h>

/* The task's schedule is unknown, so an arm pays what it paid the subject at about that time. */
typedef struct {
    ChoiceSequence real;
    size_t arm_count;
    size_t *starts;   /* of each pool in `outcomes`; a pool is one arm in one context */
    double *outcomes; /* each pool's, in order */
    ChoiceSequence replica;
    double *unchosen; /* the replica's, by trial and then arm */
} Replicator;

Replicator replicator_of(ChoiceSequence real, size_t arm_count);
void replicator_free(Replicator *replicator);

/* Keeps the missed and forced trials, and draws the rest. Valid until the next call. */
ChoiceSequence replicator_play(Replicator *replicator, const ChoiceModel *model,
                               const Parameters *parameters, gsl_rng *rng);
