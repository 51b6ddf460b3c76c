/* The learning rules, run for many settings of the parameters at once, one in each vector lane.
 * Fitting, trial-wise values and simulation all go through learner_run. */
#pragma once

#include "base/simd.h"
#include "learn/choice/model.h"
#include "learn/choice/sequence.h"

enum { MAX_WIDTH = 10, MAX_POINTS = MAX_WIDTH * DOUBLE_LANES };

/* A number for each point. */
typedef union {
    Doubles vectors[MAX_WIDTH];
    double at[MAX_POINTS];
} __attribute__((aligned(sizeof(Doubles)))) Lanes;

typedef struct {
    Lanes parameters[PARAMETER_COUNT];
    Lanes pos_growth; /* of the rates' odds, in one step of the drift */
    Lanes neg_growth;
    Lanes gain_growth;
    Lanes bend; /* the gain grows by a further 1 + bend, which is 2 BETA_BEND time step */
    Lanes bend_step;
    Lanes gain; /* beta now, over beta halfway */

    const ChoiceModel *model;
    size_t width;      /* vectors in use */
    size_t arm_size;   /* Lanes that an arm takes: its value, then any sublearners' state */
    size_t state_size; /* Lanes in all */
    Lanes *state;      /* by context, then arm */
    bool drifts;
    size_t trials_per_step; /* of the drift */
    size_t trials_to_step;
} ChoiceLearner;

/* Every point starts with the model's fixed values. Released with learner_free. */
void learner_init(ChoiceLearner *learner, const ChoiceModel *model, size_t context_count);
void learner_free(ChoiceLearner *learner);

/* Makes room for contexts that have appeared since. */
void learner_reserve(ChoiceLearner *learner, size_t context_count);

/* Makes the learner a single point. Its values stay as they are. */
void learner_set(ChoiceLearner *learner, const Parameters *parameters);
/* Gives every point the values of the single point `source`. */
void learner_inherit(ChoiceLearner *learner, const ChoiceLearner *source);
/* Takes the rates back from halfway to the first of `trial_count` trials, if they drift. */
void learner_start_drift(ChoiceLearner *learner, size_t trial_count);

/* Learns from the trials. Before each scored one it writes, for each arm not chosen, `width`
 * vectors of that arm's value less the chosen arm's. `margins` may be NULL. */
void learner_run(ChoiceLearner *learner, ChoiceSequence sequence, Doubles *margins);

/* A single point's value and probability of each arm, before it learns from `trial`. */
void learner_predict(const ChoiceLearner *learner, const ChoiceTrial *trial, double *values,
                     double *probabilities);
