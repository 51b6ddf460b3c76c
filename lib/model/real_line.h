/* A parameter on the real line: the logit of its place in a finite range, the logarithm of its
 * distance from a single bound, or itself. Its place there is called its position. */
#pragma once

#include "base/simd_math.h"
#include "model/prior.h"

typedef enum { BOUNDED_NOWHERE, BOUNDED_BELOW, BOUNDED_ABOVE, BOUNDED_BOTH } Bounds;

typedef struct {
    Bounds bounds;
    Interval range;
    Penalty penalty;
    bool proper; /* the prior has a finite integral */
    double unit; /* the size of a large step: the prior's SD if unbounded, and otherwise 1 */
    double log_constant; /* makes the prior integrate to 1 over the range */
} RealLine;

RealLine real_line_of(Interval range, Prior prior);

double real_line_position(const RealLine *line, double value);
/* A position to search from: the value's, unless that is missing or very near a bound. */
double real_line_inside(const RealLine *line, double value);
/* Roughly, the variance of the position under the prior. */
double real_line_prior_variance(const RealLine *line);

/* The values at some positions, and their derivatives by position. */
VECTOR_INLINE Doubles real_line_values(const RealLine *line, Doubles positions, Doubles *slopes) {
    if (line->bounds == BOUNDED_NOWHERE) {
        *slopes = doubles_of(1);
        return doubles_min(doubles_max(positions, doubles_of(line->range.from)),
                           doubles_of(line->range.to));
    }
    Doubles growth = doubles_exp(doubles_min(positions, doubles_of(300)));
    if (line->bounds == BOUNDED_BOTH) {
        Doubles rest = 1 / (1 + growth);
        Doubles rise = (line->range.to - line->range.from) * (growth * rest);
        *slopes = rise * rest;
        return doubles_min(line->range.from + rise, doubles_of(line->range.to));
    }
    *slopes = line->bounds == BOUNDED_BELOW ? growth : -growth;
    return (line->bounds == BOUNDED_BELOW ? line->range.from : line->range.to) + *slopes;
}

/* The log density of the positions, when their values follow the prior. */
VECTOR_INLINE Doubles real_line_log_prior(const RealLine *line, Doubles positions, Doubles values) {
    const Penalty *penalty = &line->penalty;
    Doubles offsets = values - penalty->centre;
    Doubles sum =
        line->log_constant - penalty->linear * values - penalty->quadratic / 2 * offsets * offsets;
    if (line->bounds == BOUNDED_BOTH) {
        Doubles log_share = doubles_min(positions, doubles_of(0)) -
                            doubles_log(1 + doubles_exp(-doubles_magnitude(positions)));
        return sum + (penalty->low + 1) * log_share + (penalty->high + 1) * (log_share - positions);
    }
    return sum + (line->bounds == BOUNDED_NOWHERE ? 0 : penalty->low + 1) * positions;
}
