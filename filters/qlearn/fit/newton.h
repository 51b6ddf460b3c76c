/* Newton's method in a trust region, for a few variables in a box. GSL's minimisers take neither
 * bounds nor a Hessian, and these fits need both to cross long flat ridges in a few steps. */
#pragma once

#include "base/scalar.h"

#include <stdbool.h>

enum { MAX_VARIABLES = 32 };

typedef struct {
    double at[MAX_VARIABLES];
} Coordinates;

/* A function near a position, to second order. */
typedef struct {
    Coordinates position;
    double value;
    double gradient[MAX_VARIABLES];
    double hessian[MAX_VARIABLES * MAX_VARIABLES]; /* by row, with as many in each as are in use */
} Expansion;

typedef struct {
    size_t count;
    Interval box[MAX_VARIABLES];
    /* Fills in the expansion at its position, without looking outside the box. */
    void (*expand)(void *context, Expansion *expansion);
    /* Optional: whether the descent may be given up here. */
    bool (*hopeless)(void *context, const Expansion *expansion);
    void *context;
    double tolerance;   /* stop once a step would gain less than this */
    double safe_unseen; /* that last step is still taken, if it is shorter than this */
} Descent;

/* Descends from the expansion's position. The result's position and value include the last step,
 * which is too small to be worth evaluating. Variables should be scaled so that 1 is a long step.
 */
void newton_minimise(const Descent *descent, Expansion *best);
