/* Random numbers a vector at a time, for the two uses in which drawing them one by one from GSL
 * would be most of the work. The transforms reject nothing, so all lanes keep in step. */
#pragma once

#include "base/simd_math.h"
#include "stats/xoshiro.h"

/* A xoshiro256++ generator in each lane. */
typedef struct {
    Words words[4];
} Deviates;

/* `seed` and `branch` are as for random_new. */
void deviates_start(Deviates *deviates, uint64_t seed, uint64_t branch);

/* Fills `count` vectors of each array with independent standard normal deviates. */
void deviates_normal(Deviates *deviates, Doubles *first, Doubles *second, size_t count);

/* Above 0, and at most 1. */
VECTOR_INLINE Doubles deviates_uniform(Deviates *deviates) {
    Words bits = XOSHIRO_NEXT(deviates->words);
    return 2 - (Doubles)(bits >> 12 | (Words)doubles_of(1));
}

/* The sine of an angle that is uniform from -pi/2 to pi/2. */
VECTOR_INLINE Doubles deviates_sine(Deviates *deviates) {
    return doubles_sin((deviates_uniform(deviates) - 0.5) * M_PI);
}

/* 1/X for X ~ Beta(a, 1/2). That is 1 + t^2 / 2a for Student's t with 2a degrees of freedom, which
 * Bailey's polar method gives as t^2 = 2a (U^(-1/a) - 1) sin^2(angle). */
VECTOR_INLINE Doubles deviates_inverse_beta(Deviates *deviates, double a) {
    Doubles radial = doubles_exp(doubles_log(deviates_uniform(deviates)) * (-1 / a)) - 1;
    Doubles sine = deviates_sine(deviates);
    return 1 + radial * sine * sine;
}
