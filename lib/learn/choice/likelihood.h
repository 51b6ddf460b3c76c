/* The likelihood of a subject's choices, at many points at once. */
#pragma once

#include "learn/choice/learner.h"

/* What a fit explains. */
typedef struct {
    ChoiceSequence sequence;
    const ChoiceLearner *before; /* the values that earlier trials have left; NULL if none do */
} ChoiceData;

typedef struct {
    ChoiceLearner learner; /* callers put the points in its `parameters` */
    ChoiceData data;
    size_t answered_count;
    size_t scored_count;
    size_t rival_count;  /* arms not chosen on a trial */
    size_t point_limit;  /* the most at once: a multiple of FLOAT_LANES */
    Doubles *margins;    /* by scored trial, then rival, then vector */
    float *stay_margins; /* by scored trial, then rival: what stickiness multiplies */
} Likelihood;

/* Borrows the model and the data. Released with likelihood_free. */
void likelihood_init(Likelihood *likelihood, const ChoiceModel *model, ChoiceData data);
void likelihood_free(Likelihood *likelihood);

/* Fills in the margins of the first `count` points. */
void likelihood_learn(Likelihood *likelihood, size_t count);
/* Learns, and gives each of the first `count` points its negative log likelihood. */
void likelihood_evaluate(Likelihood *likelihood, size_t count, double *nll);
double likelihood_at(Likelihood *likelihood, const Parameters *parameters);
