/* The scale on which a parameter is integrated: its RealLine in ordinary units, except that a share
 * s of a finite range lies at log(-log(1 - s)) instead of its logit. For a learning rate that is
 * the logarithm of a speed, so its trade-off with beta stays nearly straight, and fewer points
 * cover it. */
#pragma once

#include "model/real_line.h"
#include "qlearn/marginal/points.h"

/* value = origin + span shape, where the shape is a share, exp(place), or the place itself. */
typedef struct {
    RealLine line;
    double origin;
    double span;
    double ordinary;     /* the position on the line at which a search would start */
    double log_constant; /* of the density of places under the prior */
} IntegrationScale;

IntegrationScale scale_of(RealLine line);

typedef struct {
    double place;
    double stretch; /* d position on the line / d place */
} ScalePoint;

ScalePoint scale_point(const IntegrationScale *scale, double position);
/* Roughly, the variance of the place under the prior. */
double scale_prior_variance(const IntegrationScale *scale);

/* Each slow function has a loop of its own, in which the vectors need not wait for each other. */
VECTOR_INLINE Points scale_shares(const Penalty *penalty, const Points *places,
                                  Points *log_priors) {
    Points speeds;
    Points shares;
    EACH_PART(v) {
        speeds.of[v] = op_exp(op_greater(places->of[v], real_of(-40)));
    }
    EACH_PART(v) {
        const Real speed = speeds.of[v];
        const Real slow = op_lesser(speed, real_of(0.03)); /* where a series loses no digits */
        shares.of[v] = op_less_select(slow, speed, 1 - op_decay(speed),
                                      slow * (1 + slow * (real_of(1.0 / 6) * slow - 0.5F)));
    }
    EACH_PART(v) {
        log_priors->of[v] += real_of(penalty->low) * op_log(shares.of[v]) -
                             real_of(penalty->high + 1) * speeds.of[v] + places->of[v];
    }
    return shares;
}

/* The values at some places. Adds the log density of the places under the prior, less its constant,
 * to `log_priors`. */
VECTOR_INLINE void scale_values(const IntegrationScale *scale, const Points *places, double *values,
                                Points *log_priors) {
    const Penalty *penalty = &scale->line.penalty;
    Points shapes = *places;
    if (scale->line.bounds == BOUNDED_BOTH) {
        shapes = scale_shares(penalty, places, log_priors);
    } else if (scale->line.bounds != BOUNDED_NOWHERE) {
        EACH_PART(v) {
            shapes.of[v] = op_exp(op_lesser(places->of[v], real_of(40)));
            log_priors->of[v] += real_of(penalty->low + 1) * places->of[v];
        }
    }
    const Real linear = real_of(penalty->linear * scale->span);
    const Real steepness = real_of(sqrt(penalty->quadratic / 2) * scale->span);
    const Real offset = real_of(sqrt(penalty->quadratic / 2) * (scale->origin - penalty->centre));
    EACH_PART(v) {
        const Real distance = offset + steepness * shapes.of[v];
        log_priors->of[v] -= linear * shapes.of[v] + distance * distance;
    }
    const Interval range = scale->line.range;
    const double origin = scale->origin;
    const double span = scale->span;
    for (size_t i = 0; i < POINTS; i += DOUBLE_LANES) {
        const Scalar *four = (const Scalar *)&shapes + i;
        const Doubles value = origin + span * (Doubles){four[0], four[1], four[2], four[3]};
        *(Doubles *)&values[i] =
            doubles_min(doubles_max(value, doubles_of(range.from)), doubles_of(range.to));
    }
}
