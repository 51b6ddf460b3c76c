/* Hetlearn: sublearners with fixed rates a_i, which vote by their recent accuracy.
 *
 *     d_i = r - v_i      e_i = (1 - tau) e_i + tau d_i^2      v_i += a_i d_i
 *     w_i proportional to 1 / e_i      estimate = sum w_i v_i      learning rate = sum w_i a_i
 *
 * The rule is inline, so that it is compiled into the kernels that use it. */
#pragma once

#include "learn/saturate.h"

#include <stddef.h>

typedef struct {
    size_t count;
    const double *rates;
    double tau;
} Hetlearn;

/* A learner's state is an array of these, one for each rate. */
typedef struct {
    double value;
    double error; /* the recent mean squared prediction error; 0 only before the first reward */
} Sublearner;

typedef struct {
    double estimate;
    double learning_rate;
} Vote;

VECTOR_INLINE void hetlearn_start(const Hetlearn *model, Sublearner *sublearners, double value) {
    for (size_t i = 0; i < model->count; i++) {
        sublearners[i] = (Sublearner){.value = value};
    }
}

VECTOR_INLINE void hetlearn_learn(const Hetlearn *model, Sublearner *sublearners, double reward) {
    /* The first error is taken whole. All start at one value, so it is also their mean. */
    const double recency = sublearners[0].error == 0 ? 1 : model->tau;
    for (size_t i = 0; i < model->count; i++) {
        Sublearner *sublearner = &sublearners[i];
        const double error = prediction_error(reward, sublearner->value);
        sublearner->error = (1 - recency) * sublearner->error + recency * squared_error(error);
        sublearner->value += model->rates[i] * error;
    }
}

/* Each vote also fills in a weight for each sublearner. They sum to 1. */
VECTOR_INLINE Vote hetlearn_vote(const Hetlearn *model, const Sublearner *sublearners,
                                 double *weights) {
    double total = 0;
    for (size_t i = 0; i < model->count; i++) {
        weights[i] = sublearners[i].error > 0 ? 1 / sublearners[i].error : 1;
        total += weights[i];
    }
    /* Summed as offsets from one value, so that sublearners which agree give exactly that value. */
    Vote vote = {.estimate = sublearners[0].value};
    for (size_t i = 0; i < model->count; i++) {
        weights[i] /= total;
        vote.estimate += weights[i] * prediction_error(sublearners[i].value, sublearners[0].value);
        vote.learning_rate += weights[i] * model->rates[i];
    }
    return vote;
}

/* The second read-out: the sublearner with the least error alone, or the first of equals. */
VECTOR_INLINE Vote hetlearn_best(const Hetlearn *model, const Sublearner *sublearners,
                                 double *weights) {
    size_t best = 0;
    for (size_t i = 0; i < model->count; i++) {
        weights[i] = 0;
        best = sublearners[i].error < sublearners[best].error ? i : best;
    }
    weights[best] = 1;
    return (Vote){.estimate = sublearners[best].value, .learning_rate = model->rates[best]};
}
