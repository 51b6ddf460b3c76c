/* What a scored column adds to a trial's log likelihood, gradient and Fisher information. */
#pragma once

#include "model/code/recurrence.h"

/* Which of `count` things happened. */
typedef struct {
    size_t count;
    const Node *happened; /* a truth for each */
    Node scored;          /* a truth */
} Observation;

/* With no recurrence, these only fill in the probabilities. */
void score_softmax(Graph *graph, Recurrence *recurrence, Observation seen, const Node *logits,
                   Node *probabilities);
/* The weights need not add up to 1. A negative one makes every probability NAN. */
void score_categorical(Recurrence *recurrence, Observation seen, const Node *weights,
                       Node *probabilities);
/* The node of the thing that happened. */
Node observation_pick(Graph *graph, Observation seen, const Node *nodes);

/* Returns the density. */
Node score_normal(Recurrence *recurrence, Node scored, Node value, Node mean, Node sd);
