/* Seeded random numbers, for GSL's distributions. */
#pragma once

#include <gsl/gsl_rng.h>
#include <stdint.h>

/* A generator that depends on both numbers and on nothing else, so that each run, group or
 * resample can have its own whatever the order of work. Released with gsl_rng_free. */
gsl_rng *random_new(uint64_t seed, uint64_t branch);
/* Makes an existing generator what random_new would return. */
void random_restart(gsl_rng *rng, uint64_t seed, uint64_t branch);
