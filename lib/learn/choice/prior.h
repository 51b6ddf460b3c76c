/* Prior densities of single parameters. */
#pragma once

#include "base/scalar.h"

#include <stdbool.h>

typedef enum { PRIOR_FLAT, PRIOR_BETA, PRIOR_GAMMA, PRIOR_NORMAL, PRIOR_FAMILY_COUNT } PriorFamily;

/* Beta(a, b) over the parameter's range, Gamma(shape a, scale b) or Normal(mean a, SD b). */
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
/* The member of the family with these moments, or the nearest one that has a mode. */
Prior prior_with_moments(PriorFamily family, Interval range, double mean, double variance);

Penalty penalty_of(Prior prior, Interval range);
double penalty_at(const Penalty *penalty, double x);
/* The slope of the terms without a logarithm. */
double penalty_smooth_slope(const Penalty *penalty, double x);
