/* Newton's method in a trust region, for a few variables in a box. GSL's minimisers take neither
 * bounds nor a Hessian, and these fits need both to cross long flat ridges in a few steps. */
#pragma once

#include "base/scalar.h"

#include <stdbool.h>

enum { MAX_VARIABLES = 11 };

typedef struct {
    double at[MAX_VARIABLES];
} Position;

typedef struct {
    double at[MAX_VARIABLES][MAX_VARIABLES];
} Square;

/* A function near a position, to second order. */
typedef struct {
    Position position;
    double value;
    double gradient[MAX_VARIABLES];
    Square hessian;
} Expansion;

typedef struct {
    size_t count;
    Interval box[MAX_VARIABLES];
    /* Fills in the expansion at its position, without looking outside the box. */
    void (*expand)(void *context, Expansion *expansion);
    /* Optional: whether the descent may be given up here. */
    bool (*hopeless)(void *context, const Expansion *expansion);
    void *context;
    double tolerance; /* stop once a step would gain less than this */
} Descent;

/* Descends from `start`. The result's position and value include the last step, which is too small
 * to be worth evaluating. Variables should be scaled so that 1 is a long step. */
Expansion newton_minimise(const Descent *descent, Position start);

/* False unless the symmetric matrix is positive definite. */
bool square_invert(const Square *matrix, size_t count, Square *inverse, double *log_determinant);
