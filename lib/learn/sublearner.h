/* One of Hetlearn's sublearners, whether its vote tracks a reward or values an arm:
 *
 *     d = r - v      e = (1 - tau) e + tau d^2      v += a d
 */
#pragma once

#include "learn/saturate.h"

/* A `tau` of 1 takes the error whole, as is done with the first. */
VECTOR_INLINE void sublearner_learn(Doubles *value, Doubles *error, Doubles rate, Doubles tau,
                                    double reward) {
    const Doubles difference = reward - *value;
    *error = (1 - tau) * *error + tau * bounded_variances(difference * difference);
    *value += rate * difference;
}
