/* Metropolis proposals for a target that is roughly a standard normal, a chain in each lane.
 *
 * The step is Crank and Nicolson's, made to leave a Student's t unchanged (Kamatani 2017). A short
 * step is a random walk and a full one an independent draw, so tuning finds how far the rough shape
 * can be trusted; the t's tails keep a chain from sticking where it is too narrow. */
#pragma once

#include "stats/deviates.h"

enum { MAX_PROPOSAL_SIZE = 96 };

typedef struct {
    Deviates deviates;
    double step; /* from 0 to 1 */
} Proposer;

/* Moves the point, and returns what must be added to the log ratio of the target's densities. */
VECTOR_INLINE Doubles proposal_step(Proposer *proposer, Doubles *point, size_t size) {
    size_t freedom = 6 + size % 2; /* so that the chi-square below is a sum of exponentials */
    Doubles before = {0};
    for (size_t k = 0; k < size; k++) {
        before += point[k] * point[k];
    }
    Doubles product = doubles_of(1);
    for (size_t i = 0; i < (freedom + size) / 2; i++) {
        product *= deviates_uniform(&proposer->deviates);
    }
    Doubles reach =
        proposer->step * doubles_sqrt(((double)freedom + before) / (-2 * doubles_log(product)));

    Doubles noise[MAX_PROPOSAL_SIZE];
    size_t half = divide_up(size, 2);
    deviates_normal(&proposer->deviates, noise, noise + half, half);
    double kept = sqrt(1 - proposer->step * proposer->step);
    Doubles after = {0};
    for (size_t k = 0; k < size; k++) {
        point[k] = kept * point[k] + reach * noise[k];
        after += point[k] * point[k];
    }
    Doubles ratio = ((double)freedom + after) / ((double)freedom + before);
    return doubles_log(ratio) * ((double)(freedom + size) / 2);
}

/* The lanes that accept. A ratio of NaN is refused. */
VECTOR_INLINE Longs proposal_accepts(Proposer *proposer, Doubles log_ratio) {
    return doubles_log(deviates_uniform(&proposer->deviates)) < log_ratio;
}

/* Nudges the step towards that at which a third of the proposals are accepted. */
VECTOR_INLINE void proposal_tune(Proposer *proposer, Longs accepted, double gain) {
    double share =
        doubles_sum(doubles_select(accepted, doubles_of(1), doubles_of(0))) / DOUBLE_LANES;
    proposer->step = clamp(proposer->step * (1 + gain * (share - 1.0 / 3)), (Interval){1e-4, 1});
}

VECTOR_INLINE void proposal_take(Longs accepted, const Doubles *proposed, Doubles *point,
                                 size_t size) {
    for (size_t k = 0; k < size; k++) {
        point[k] = doubles_select(accepted, proposed[k], point[k]);
    }
}
