/* Prior densities of single parameters. */
#pragma once

#include "base/scalar.h"

#include <stdbool.h>

typedef enum { PRIOR_FLAT, PRIOR_BETA, PRIOR_GAMMA, PRIOR_NORMAL, PRIOR_FAMILY_COUNT } PriorFamily;

/* Beta(a, b) over the parameter's range, Gamma(shape a, scale b) above its lower end, or
 * Normal(mean a, SD b). The last two are not rescaled for the range. */
typedef struct {
    PriorFamily family;
    double a;
    double b;
} Prior;

/* Minus the log density of every family, in one form:
 * constant - low log(x - from) - high log(to - x) + linear x + quadratic (x - centre)^2 / 2 */
typedef struct {
    Interval support;
    double constant;
    double low;
    double high;
    double linear;
    double quadratic;
    double centre;
} Penalty;

const char *prior_family_name(PriorFamily family);
/* PRIOR_FAMILY_COUNT for an unknown name. */
PriorFamily prior_family_named(const char *name);
/* What is wrong with the prior for a parameter of this range, or NULL. */
const char *prior_fault(Prior prior, Interval range);

Penalty penalty_of(Prior prior, Interval range);
double penalty_at(const Penalty *penalty, double x);
