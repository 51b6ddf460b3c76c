/* New subjects from qlearn's posterior draws of a cohort's centres, spreads and effects. */
#pragma once

#include "model/subjects.h"
#include "model/traits.h"

#include <gsl/gsl_rng.h>

typedef struct {
    const double *coefficients; /* by draw */
    double direction[MAX_TRAITS];
    double *covariates; /* by subject */
} DrawnEffect;

/* Starts as {0}, and is released with population_draws_free, after a failure too. */
typedef struct {
    const Model *model;
    size_t count;
    Traits traits;
    double *centres;                   /* by draw, then trait */
    const double *spreads[MAX_TRAITS]; /* NULL for a parameter that qlearn held fixed */
    double held[MAX_TRAITS];           /* at this value */
    DrawnEffect *effects;
    size_t effect_count;
} PopulationDraws;

/* Borrows the table of draws. The subjects' covariates come from `trials`. */
CHECKED bool population_draws_read(PopulationDraws *draws, const Table *table,
                                   const Subjects *subjects, const Table *trials, Error *err);
void population_draws_free(PopulationDraws *draws);

/* Someone like that subject, from the population of one draw. */
Parameters population_draws_subject(const PopulationDraws *draws, size_t draw, size_t subject,
                                    gsl_rng *rng);
