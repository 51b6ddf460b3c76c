/* What a cohort's subjects share, in every chain: centres, spreads and the effects' coefficients.
 */
#pragma once

#include "qlearn/cohort/hierarchy.h"

#include <gsl/gsl_rng.h>

enum { MAX_POPULATION_SIZE = 2 * MAX_TRAITS + MAX_EFFECTS };

/* The centres, then the square roots of the spreads, and then the coefficients. A spread's
 * posterior is skewed, and its logarithm's has a long tail; the root is nearest to normal. */
typedef struct {
    Doubles at[MAX_POPULATION_SIZE];
} Population;

VECTOR_INLINE size_t population_size(const CohortHierarchy *hierarchy) {
    return 2 * hierarchy->traits.count + hierarchy->effect_count;
}

VECTOR_INLINE Doubles population_spread(const CohortHierarchy *hierarchy,
                                        const Population *population, size_t trait) {
    Doubles root = population->at[hierarchy->traits.count + trait];
    return root * root;
}

/* Where the population expects a subject's trait to be. */
VECTOR_INLINE Doubles population_expects(const CohortHierarchy *hierarchy,
                                         const Population *population, size_t subject,
                                         size_t trait) {
    const Doubles *coefficients = population->at + 2 * hierarchy->traits.count;
    Doubles mean = population->at[trait];
    for (size_t e = 0; e < hierarchy->effect_count; e++) {
        const Effect *effect = &hierarchy->effects[e];
        mean += coefficients[e] * (effect->covariates[subject] * effect->direction[trait]);
    }
    return mean;
}

/* Less a constant. */
VECTOR_INLINE Doubles population_log_prior(const CohortHierarchy *hierarchy,
                                           const Population *population) {
    const Traits *traits = &hierarchy->traits;
    Doubles positions[MAX_TRAITS];
    for (size_t k = 0; k < traits->count; k++) {
        positions[k] = population->at[k];
    }
    traits_to_positions(traits, positions);
    Doubles sum = {0};
    for (size_t k = 0; k < traits->count; k++) {
        const RealLine *line = &traits->lines[k];
        Doubles slopes;
        sum +=
            real_line_log_prior(line, positions[k], real_line_values(line, positions[k], &slopes));

        Doubles root = population->at[traits->count + k];
        Doubles spread = root * root / line->unit;
        sum += doubles_select(root > 0, doubles_log(root) - spread * spread / 2,
                              doubles_of(-INFINITY));
    }
    for (size_t e = 0; e < hierarchy->effect_count; e++) {
        Doubles size = population->at[2 * traits->count + e] / hierarchy->effects[e].prior_sd;
        sum -= size * size / 2;
    }
    return sum;
}

/* Draws each part in turn given the others and `points`, the subjects' traits one after another. */
void population_redraw(const CohortHierarchy *hierarchy, Population *population,
                       const Doubles *points, gsl_rng *rng);
