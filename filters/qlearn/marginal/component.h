/* One part of a mixture to sample from: centre + L x, where x has independent t coordinates. It
 * gathers the weighted moments of the points that it is responsible for, and moves to match them.
 */
#pragma once

#include "model/traits.h"
#include "qlearn/marginal/points.h"

typedef struct {
    size_t size;
    double *centre;
    double *lower;      /* L, by rows */
    double log_height;  /* of its density at the centre */
    float *rough;       /* the centre, the reciprocals of L's diagonal, and L */
    size_t point_count; /* to draw from it in this round */

    /* Of the weights, their squares, then weight * x, then weight * x x' by rows. */
    Real *sums;
} Component;

/* `covariance` is overwritten. One that is not positive definite gives the identity instead. */
Component component_new(size_t size, const double *centre, double *covariance);
void component_free(Component *component);

static inline double component_weight(const Component *component) {
    return real_sum(component->sums[0]);
}

/* Moves towards the moments gathered, as far as their number warrants. */
void component_adapt(Component *component);
void component_clear(Component *component);
/* Multiplies the weights that it has gathered. */
void component_rescale(Component *component, float factor);
/* Halves the component across its widest coordinate, and returns the other half. */
Component component_split(Component *component);

/* The rest take Points for each coordinate. */
VECTOR_INLINE void component_place(const Component *component, const Points *x, Points *places) {
    const size_t size = component->size;
    const float *lower = component->rough + 2 * size;
    for (size_t i = 0; i < size; i++) {
        Real sums[PARTS];
        EACH_PART(v) {
            sums[v] = component->rough[i] + lower[i * size] * x[0].of[v];
        }
        for (size_t j = 1; j <= i; j++) {
            EACH_PART(v) {
                sums[v] += lower[i * size + j] * x[j].of[v];
            }
        }
        EACH_PART(v) {
            places[i].of[v] = sums[v];
        }
    }
}

/* The density is the height over this to the power of 5/2. Also finds the places' x. */
VECTOR_INLINE Points component_falloff(const Component *component, const Points *places,
                                       Points *x) {
    const size_t size = component->size;
    const float *reciprocals = component->rough + size;
    const float *lower = component->rough + 2 * size;
    Points products;
    EACH_PART(v) {
        products.of[v] = real_of(1);
    }
    for (size_t i = 0; i < size; i++) {
        Points rests;
        EACH_PART(v) {
            rests.of[v] = places[i].of[v] - component->rough[i];
        }
        for (size_t j = 0; j < i; j++) {
            EACH_PART(v) {
                rests.of[v] -= lower[i * size + j] * x[j].of[v];
            }
        }
        EACH_PART(v) {
            rests.of[v] *= reciprocals[i];
            x[i].of[v] = rests.of[v];
            products.of[v] *= 1 + rests.of[v] * rests.of[v] / 4;
        }
    }
    return products;
}

VECTOR_INLINE void add_products(Real *sum, const Points *a, const Points *b) {
    Real total = *sum;
    EACH_PART(v) {
        total += a->of[v] * b->of[v];
    }
    *sum = total;
}

VECTOR_INLINE void component_gather(Component *component, const Points *x, Points weights) {
    const size_t size = component->size;
    Real *sums = component->sums;
    EACH_PART(v) {
        sums[0] += weights.of[v];
    }
    add_products(&sums[1], &weights, &weights);
    for (size_t i = 0; i < size; i++) {
        Points moments;
        EACH_PART(v) {
            moments.of[v] = weights.of[v] * x[i].of[v];
        }
        add_products(&sums[2 + i], &weights, &x[i]);
        for (size_t j = 0; j <= i; j++) {
            add_products(&sums[2 + size + i * size + j], &moments, &x[j]);
        }
    }
}
