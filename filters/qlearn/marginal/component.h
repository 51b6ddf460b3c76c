/* One part of a mixture to sample from: centre + L x, where x has independent t coordinates. It
 * gathers the weighted moments of the points that it is responsible for, and moves to match them.
 */
#pragma once

#include "model/traits.h"

typedef struct {
    size_t size;
    double *centre;
    double *lower;       /* L, by rows */
    double *reciprocals; /* of its diagonal */
    double height;       /* its density at the centre */
    size_t point_count;  /* to draw from it in this round */

    /* Of the weights, their squares, then weight * x, then weight * x x' by rows. */
    Doubles *sums;
} Component;

/* `covariance` is overwritten. One that is not positive definite gives the identity instead. */
Component component_new(size_t size, const double *centre, double *covariance);
void component_free(Component *component);

static inline double component_weight(const Component *component) {
    return doubles_sum(component->sums[0]);
}

/* Moves towards the moments gathered, as far as their number warrants. */
void component_adapt(Component *component);
void component_clear(Component *component);
/* Halves the component across its widest coordinate, and returns the other half. */
Component component_split(Component *component);

VECTOR_INLINE void component_place(const Component *component, const Doubles *x, Doubles *point) {
    for (size_t i = 0; i < component->size; i++) {
        point[i] = doubles_of(component->centre[i]);
        for (size_t j = 0; j <= i; j++) {
            point[i] += component->lower[i * component->size + j] * x[j];
        }
    }
}

/* Also finds the point's x. */
VECTOR_INLINE Doubles component_density(const Component *component, const Doubles *point,
                                        Doubles *x) {
    Doubles product = doubles_of(1);
    for (size_t i = 0; i < component->size; i++) {
        Doubles rest = point[i] - component->centre[i];
        for (size_t j = 0; j < i; j++) {
            rest -= component->lower[i * component->size + j] * x[j];
        }
        x[i] = rest * component->reciprocals[i];
        product *= 1 + x[i] * x[i] / 4;
    }
    return component->height / (product * product * doubles_sqrt(product));
}

VECTOR_INLINE void component_gather(Component *component, const Doubles *x, Doubles weight) {
    Doubles *products = component->sums + 2 + component->size;
    component->sums[0] += weight;
    component->sums[1] += weight * weight;
    for (size_t i = 0; i < component->size; i++) {
        component->sums[2 + i] += weight * x[i];
        for (size_t j = 0; j <= i; j++) {
            products[i * component->size + j] += weight * x[i] * x[j];
        }
    }
}
