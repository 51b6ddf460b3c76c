#include "qlearn/marginal/round.h"

#include "qlearn/marginal/nodes.h"

#include <float.h>

/* Takes a larger unit once a weight is far above it. */
VECTOR_INLINE void keep_in_range(Integral *integral, const Points *log_weights) {
    Real greatest = real_of(-INFINITY);
    EACH_PART(v) {
        greatest = op_greater(log_weights->of[v], greatest);
    }
    for (size_t i = 0; i < WIDTH; i++) {
        if (greatest[i] > integral->log_unit + 10) {
            const float factor = expf(integral->log_unit - greatest[i]);
            for (size_t c = 0; c < integral->mixture->count; c++) {
                component_rescale(&integral->mixture->components[c], factor);
            }
            integral->squares *= factor * factor;
            integral->log_unit = greatest[i];
        }
    }
}

/* Finds each component's density over the greatest at that place, and takes the logarithm of that
 * greatest from `log_weights`. With many parameters the densities themselves would not fit. */
VECTOR_INLINE void find_densities(const Integral *integral, const Points *places,
                                  Points x[][MAX_TRAITS], Points *densities, Points *log_weights) {
    Points greatest = {0};
    for (size_t c = 0; c < integral->mixture->count; c++) {
        const Points falloff = component_falloff(&integral->mixture->components[c], places, x[c]);
        EACH_PART(v) {
            densities[c].of[v] = integral->heights[c] / falloff.of[v];
            greatest.of[v] = op_greater(densities[c].of[v], greatest.of[v]);
        }
    }
    EACH_PART(v) {
        log_weights->of[v] -= 2.5F * op_log(greatest.of[v] + FLT_MIN);
        greatest.of[v] = 1 / (greatest.of[v] + FLT_MIN);
    }
    for (size_t c = 0; c < integral->mixture->count; c++) {
        EACH_PART(v) {
            const Real root = op_greater(densities[c].of[v] * greatest.of[v], real_of(1e-4));
            densities[c].of[v] = root * root * op_sqrt(root);
        }
    }
}

/* Weighs points by the posterior over the mixture, and shares them among its components. */
VECTOR_INLINE void weigh(Integral *integral, const Points *places, Points *log_weights) {
    Points x[MAX_COMPONENTS][MAX_TRAITS];
    Points densities[MAX_COMPONENTS];
    find_densities(integral, places, x, densities, log_weights);
    keep_in_range(integral, log_weights);
    Points mixture = {0};
    for (size_t c = 0; c < integral->mixture->count; c++) {
        EACH_PART(v) {
            mixture.of[v] += densities[c].of[v];
        }
    }
    Points factors; /* the posterior over the square of the mixture */
    EACH_PART(v) {
        const Real reciprocal = 1 / mixture.of[v];
        const Real log_weight = log_weights->of[v] - integral->log_unit;
        const Real weight =
            op_less_select(real_of(-20), log_weight, op_exp(log_weight), real_of(0)) * reciprocal;
        integral->squares += weight * weight;
        factors.of[v] = weight * reciprocal;
    }
    add_products(integral->mixture->components[BROAD].sums, &factors, &densities[BROAD]);
    for (size_t c = MAIN; c < integral->mixture->count; c++) {
        EACH_PART(v) {
            densities[c].of[v] *= factors.of[v];
        }
        component_gather(&integral->mixture->components[c], x[c], densities[c]);
    }
}

VECTORISED static void weigh_draws(Integral *integral) {
    Lanes results[VALUE_SETS];
    sequence_evaluate_many(integral->sequence, integral->values, results);
    const WideReal *log_likelihoods = (const WideReal *)results;
    for (size_t d = 0; d < DRAWS_AT_ONCE; d++) {
        Points log_weights = integral->draws[d].log_priors;
        EACH_PART(v) {
            log_weights.of[v] +=
                __builtin_convertvector(*log_likelihoods++ - integral->reference, Real);
        }
        weigh(integral, integral->draws[d].places, &log_weights);
    }
}

VECTORISED static void draw_points(Integral *integral, const Component *source, size_t first_node) {
    PendingPoints *draw = &integral->draws[integral->draw_count];
    Points x[MAX_TRAITS];
    for (size_t k = 0; k < integral->size; k++) {
        EACH_PART(v) {
            x[k].of[v] = ((const Real *)(integral->nodes + k * NODE_COUNT + first_node))[v];
        }
    }
    component_place(source, x, draw->places);
    Points log_priors = {0};
    for (size_t k = 0; k < integral->size; k++) {
        double *values = (double *)integral->values[integral->fitted[k]];
        scale_values(&integral->scales[k], &draw->places[k], values + integral->draw_count * POINTS,
                     &log_priors);
    }
    draw->log_priors = log_priors;
    if (++integral->draw_count == DRAWS_AT_ONCE) {
        weigh_draws(integral);
        integral->draw_count = 0;
    }
}

/* A draw with no partner would take as long as two, so it gets one. */
static void fill_last_pass(Mixture *mixture) {
    _Static_assert(DRAWS_AT_ONCE == 2, "a pass lacks at most one draw");
    Component *unpaired = NULL;
    for (size_t c = mixture->count; c-- > 0;) {
        if (mixture->components[c].point_count == POINTS) {
            unpaired = unpaired ? NULL : &mixture->components[c];
        }
    }
    if (unpaired) {
        unpaired->point_count *= 2;
    }
}

void run_round(Integral *integral) {
    Component *components = integral->mixture->components;
    Round round = {0};
    fill_last_pass(integral->mixture);
    integral->squares = real_of(0);
    integral->log_unit = -FLT_MAX;
    for (size_t c = 0; c < integral->mixture->count; c++) {
        const double log_peak = log((double)components[c].point_count) + components[c].log_height;
        integral->heights[c] = (float)exp((log_peak - components[MAIN].log_height) / 2.5);
        component_clear(&components[c]);
    }
    for (size_t c = 0; c < integral->mixture->count; c++) {
        size_t count = components[c].point_count;
        size_t first = divide_up(integral->next_node, count) * count;
        for (size_t i = 0; i < count; i += POINTS) {
            draw_points(integral, &components[c], (first + i) % NODE_COUNT);
        }
        integral->next_node = first + count;
        round.point_count += (double)count;
    }
    for (size_t c = 0; c < integral->mixture->count; c++) {
        round.weight += component_weight(&components[c]);
    }
    round.log_unit = (double)integral->log_unit - components[MAIN].log_height;
    round.effective = round.weight * round.weight / real_sum(integral->squares);
    integral->mixture->latest = round;
}
