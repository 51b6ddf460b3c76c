#include "qlearn/cohort/population.h"

#include <gsl/gsl_randist.h>

/* Each part is proposed as it would be drawn under a flat prior, so that only its prior decides. */
typedef struct {
    const CohortHierarchy *hierarchy;
    Population *population;
    Doubles log_prior;
    const Doubles *points;
    gsl_rng *rng;
} Redraw;

VECTORISED static void offer(Redraw *redraw, size_t part, const Doubles *proposed,
                             const Doubles *correction) {
    Doubles *value = &redraw->population->at[part];
    Doubles before = *value;
    *value = *proposed;
    Doubles log_prior = population_log_prior(redraw->hierarchy, redraw->population);
    Doubles log_ratio = log_prior - redraw->log_prior + *correction;
    for (size_t chain = 0; chain < CHAIN_COUNT; chain++) {
        if (gsl_rng_uniform(redraw->rng) < exp(log_ratio[chain])) {
            redraw->log_prior[chain] = log_prior[chain];
        } else {
            (*value)[chain] = before[chain];
        }
    }
}

VECTOR_INLINE Doubles residual(const Redraw *redraw, size_t subject, size_t trait) {
    return redraw->points[subject * redraw->hierarchy->traits.count + trait] -
           population_expects(redraw->hierarchy, redraw->population, subject, trait);
}

/* A centre is the coefficient of an effect whose covariates are all 1, given here as NULL. */
VECTORISED static void redraw_coefficient(Redraw *redraw, size_t part, const Effect *effect) {
    const CohortHierarchy *hierarchy = redraw->hierarchy;
    Doubles precision = {0};
    Doubles pull = {0};
    for (size_t k = 0; k < hierarchy->traits.count; k++) {
        if (effect->direction[k] == 0) {
            continue;
        }
        double squares = 0;
        Doubles products = {0};
        for (size_t s = 0; s < hierarchy->subject_count; s++) {
            double weight = effect->direction[k] * (effect->covariates ? effect->covariates[s] : 1);
            squares += weight * weight;
            products += weight * residual(redraw, s, k);
        }
        Doubles spread = population_spread(hierarchy, redraw->population, k);
        precision += squares / (spread * spread);
        pull += products / (spread * spread);
    }
    Doubles proposed = redraw->population->at[part] + pull / precision;
    for (size_t chain = 0; chain < CHAIN_COUNT; chain++) {
        proposed[chain] += gsl_ran_gaussian_ziggurat(redraw->rng, 1 / sqrt(precision[chain]));
    }
    offer(redraw, part, &proposed, &(Doubles){0});
}

VECTORISED static void redraw_spread(Redraw *redraw, size_t trait) {
    const CohortHierarchy *hierarchy = redraw->hierarchy;
    size_t part = hierarchy->traits.count + trait;
    Doubles variance = {0};
    for (size_t s = 0; s < hierarchy->subject_count; s++) {
        Doubles deviation = residual(redraw, s, trait);
        variance += deviation * deviation;
    }
    for (size_t chain = 0; chain < CHAIN_COUNT; chain++) {
        variance[chain] /= gsl_ran_chisq(redraw->rng, (double)hierarchy->subject_count - 1);
    }
    Doubles root = doubles_sqrt(doubles_sqrt(variance));
    /* That is flat in the spread, whereas the prior is a density of its root. */
    Doubles correction = doubles_log(redraw->population->at[part] / root);
    offer(redraw, part, &root, &correction);
}

void population_redraw(const CohortHierarchy *hierarchy, Population *population,
                       const Doubles *points, gsl_rng *rng) {
    Redraw redraw = {hierarchy, population, population_log_prior(hierarchy, population), points,
                     rng};
    size_t count = hierarchy->traits.count;
    for (size_t k = 0; k < count; k++) {
        Effect centre = {0};
        centre.direction[k] = 1;
        redraw_coefficient(&redraw, k, &centre);
        redraw_spread(&redraw, k);
    }
    for (size_t e = 0; e < hierarchy->effect_count; e++) {
        redraw_coefficient(&redraw, 2 * count + e, &hierarchy->effects[e]);
    }
}
