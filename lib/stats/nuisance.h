/* Taking out of a series, by least squares, what is of no interest: other series, and the means of
 * the levels of factors. */
#pragma once

#include "stats/design.h"

#include <stdbool.h>

/* Orthonormal vectors over the rows from `first`. Starts as {.first, .count}. */
typedef struct {
    size_t first;
    size_t count;
    size_t rank;
    double *vectors;
} Basis;

/* These take the basis's own rows. A series that follows from those before it adds no vector. */
void basis_add(Basis *basis, const double *series);
/* The constant, and then each control of the design. */
Basis basis_of_controls(const Design *design);
/* Returns the sum of squares that it has taken out. */
double basis_remove(const Basis *basis, double *series);
void basis_free(Basis *basis);

/* Rows of one weight, in which a factor's level stays the same or goes up by one a row. */
typedef struct {
    size_t first;
    size_t count;
    size_t level; /* of the first */
    bool rises;
} LevelRun;

typedef struct {
    LevelRun *runs;
    size_t run_count;
    size_t level_count;
    double *shares; /* 1 over each level's total weight */
    double *sums;
} Factor;

enum { MOST_FACTORS = 2 };

/* Starts as {.count}, with any scales and parts. Factors are added before regressors. */
typedef struct {
    size_t count;
    /* NULL, or the root of each row's weight, by which every series given is already multiplied. */
    const double *scales;
    const Basis *parts; /* each is fitted to its own rows alone */
    size_t part_count;
    Factor factors[MOST_FACTORS];
    size_t factor_count;
    Basis regressors;
} Nuisance;

void nuisance_add_factor(Nuisance *nuisance, const uint32_t *levels);
void nuisance_add_regressor(Nuisance *nuisance, const double *series);
/* A smooth function of each row's fraction, from 0 to 1, of the way through something. */
void nuisance_add_curve(Nuisance *nuisance, const double *fractions);
/* The same through each session. Among sessions of one length, the factor of places covers it. */
void nuisance_add_session_curve(Nuisance *nuisance, const Position *positions);
/* Returns the sum of squares that is left. What follows from the nuisance becomes exactly zero. */
double nuisance_remove(Nuisance *nuisance, double *series);
void nuisance_free(Nuisance *nuisance);

/* Each row's trial as a regressor, for the caller to free. */
double *design_trials(const Design *design);

/* The levels of a factor for each row's trial, or its place in the session. Those past the last
 * that occurs twice share one level, since a level to itself would leave nothing of a row. The
 * caller frees. */
uint32_t *levels_of_trials(const Position *positions, size_t count);
uint32_t *levels_of_places(const Position *positions, size_t count);
