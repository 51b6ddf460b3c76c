/* One part of a mixture to sample from: centre + L x, where x has independent t coordinates. It
 * gathers the weighted moments of the points that it is responsible for, and moves to match them.
 */
#pragma once

#include "model/lanes.h"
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

/* The rest work on LANES points at once, with Vectors for each coordinate. */
VECTOR_INLINE void component_place(const Component *component, const Vectors *x, Vectors *points) {
    for (size_t i = 0; i < component->size; i++) {
        Doubles sums[VECTORS];
        EACH_VECTOR(v) {
            sums[v] = doubles_of(component->centre[i]);
        }
        for (size_t j = 0; j <= i; j++) {
            EACH_VECTOR(v) {
                sums[v] += component->lower[i * component->size + j] * x[j].of[v];
            }
        }
        EACH_VECTOR(v) {
            points[i].of[v] = sums[v];
        }
    }
}

/* The density times point_count. Also finds the points' x. */
VECTOR_INLINE void component_density(const Component *component, const Vectors *points, Vectors *x,
                                     Doubles *densities) {
    Doubles products[VECTORS];
    EACH_VECTOR(v) {
        products[v] = doubles_of(1);
    }
    for (size_t i = 0; i < component->size; i++) {
        Doubles rests[VECTORS];
        EACH_VECTOR(v) {
            rests[v] = points[i].of[v] - component->centre[i];
        }
        for (size_t j = 0; j < i; j++) {
            EACH_VECTOR(v) {
                rests[v] -= component->lower[i * component->size + j] * x[j].of[v];
            }
        }
        EACH_VECTOR(v) {
            rests[v] *= component->reciprocals[i];
            x[i].of[v] = rests[v];
            products[v] *= 1 + rests[v] * rests[v] / 4;
        }
    }
    const double height = (double)component->point_count * component->height;
    EACH_VECTOR(v) {
        densities[v] = height / (products[v] * products[v] * doubles_sqrt(products[v]));
    }
}

VECTOR_INLINE void add_products(Doubles *sum, const Doubles *a, const Doubles *b) {
    Doubles total = *sum;
    EACH_VECTOR(v) {
        total += a[v] * b[v];
    }
    *sum = total;
}

VECTOR_INLINE void component_gather(Component *component, const Vectors *x,
                                    const Doubles *weights) {
    Doubles *products = component->sums + 2 + component->size;
    EACH_VECTOR(v) {
        component->sums[0] += weights[v];
    }
    add_products(&component->sums[1], weights, weights);
    for (size_t i = 0; i < component->size; i++) {
        Doubles moments[VECTORS];
        EACH_VECTOR(v) {
            moments[v] = weights[v] * x[i].of[v];
        }
        add_products(&component->sums[2 + i], weights, x[i].of);
        for (size_t j = 0; j <= i; j++) {
            add_products(&products[i * component->size + j], moments, x[j].of);
        }
    }
}
