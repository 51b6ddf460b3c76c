/* Replicas of independent values under the null hypothesis, and the t statistic of each.
 *
 * Every cell of a map must get the same replicas. So they are drawn, from a fixed seed, for all the
 * `total` units or rows that any cell has, and a cell takes those of its own members. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    const size_t *ids; /* each below `total` */
    size_t count;
    size_t total;
} Members;

/* Replica 0 is the data as they are. Starts as {0}. */
typedef struct {
    size_t count;
    size_t member_count;
    float *weights; /* for a few replicas at a time, each member's weights in those */
    float *values;
} Replicas;

/* Room for so many replicas' statistics. */
size_t replicas_room(size_t count);

/* Gives each member a random sign, or goes through all patterns if they are no more than `wanted`.
 * Five members have only 16, too few for a p of 0.05. So few are rotated at random instead, which
 * is exact when the values are normal, as their t-test also assumes (Langsrud 2005). */
Replicas replicas_of_signs(Members members, size_t wanted);
/* Deals x out to the members in a random order. */
Replicas replicas_of_orders(Members members, const double *x, size_t wanted);
void replicas_free(Replicas *replicas);

/* The t, on `df` degrees of freedom, of the values' mean under signs, or of their correlation with
 * x under orders. For that, both are centred and x has a sum of squares of 1. */
void replicas_t(Replicas *replicas, const double *values, double df, float *t);
/* Welch's t of centred values, where x is 1 for the `a_count` members of one side, and else 0. */
void replicas_welch_t(Replicas *replicas, const double *values, size_t a_count, float *t);
/* Turns correlations into their t, in place. `count` is from replicas_room. */
void correlations_to_t(float *values, size_t count, double df);
