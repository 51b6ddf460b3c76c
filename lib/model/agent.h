/* A model with one value for each parameter, taken through trials one at a time. This gives
 * trial-wise values, live predictions and simulated behaviour. */
#pragma once

#include "model/kernel.h"
#include "model/model.h"
#include "model/trials.h"

#include <gsl/gsl_rng.h>

typedef struct {
    const Model *model;
    Parameters parameters; /* may be changed between trials */
    double *outputs;       /* of the latest call: see Model and Score */

    size_t context_count;
    uint32_t *episodes; /* in which each context last learned; 0 if it never has */
    double *states;     /* by context */
    double *first_state;
    Lanes *slots; /* the interpreter's */
} Agent;

void agent_init(Agent *agent, const Model *model, const Parameters *parameters);
void agent_free(Agent *agent);
/* Gives `agent` the states of another of the same model, or with NULL starts it afresh. */
void agent_inherit(Agent *agent, const Agent *source);

/* Fills in the outputs, and learns nothing. Fields that are not yet known may be missing. */
void agent_predict(Agent *agent, const Trial *trial, const double *fields);
/* The same, and then learns from the trial, unless it was missed. */
void agent_learn(Agent *agent, const Trial *trial, const double *fields);
/* Learns from each trial of a window, and leaves the outputs alone. */
void agent_replay(Agent *agent, const Trials *trials, Window window);

/* Draws the field that Model.scores[score] scores, and returns it as a cell too. To simulate a
 * trial, draw each score in order, fill in the fields that follow from it, and then learn. */
Cell agent_draw(Agent *agent, const Trial *trial, double *fields, size_t score, gsl_rng *rng);

/* What the trial's context has learned in the trial's episode, or NULL if nothing. */
const double *agent_state(const Agent *agent, const Trial *trial);
