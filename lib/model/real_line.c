#include "model/real_line.h"

#include <gsl/gsl_cdf.h>

/* The share of a prior that lies in the range. */
static double prior_mass(Interval range, Prior prior) {
    double width = range.to - range.from;
    switch (prior.family) {
    case PRIOR_FLAT:
        return width;
    case PRIOR_GAMMA:
        return isfinite(width) ? gsl_cdf_gamma_P(width, prior.a, prior.b) : 1;
    case PRIOR_NORMAL:
        return (erfc((prior.a - range.to) / prior.b * M_SQRT1_2) -
                erfc((prior.a - range.from) / prior.b * M_SQRT1_2)) /
               2;
    default:
        return 1;
    }
}

/* A range that only fences in a search, far out in the tails of a normal prior, bounds nothing. */
static Bounds bounds_of(Interval range, Prior prior) {
    double reach = 8 * prior.b;
    if (prior.family == PRIOR_NORMAL && range.from <= prior.a - reach &&
        range.to >= prior.a + reach) {
        return BOUNDED_NOWHERE;
    }
    if (isfinite(range.from)) {
        return isfinite(range.to) ? BOUNDED_BOTH : BOUNDED_BELOW;
    }
    return isfinite(range.to) ? BOUNDED_ABOVE : BOUNDED_NOWHERE;
}

RealLine real_line_of(Interval range, Prior prior) {
    double mass = prior_mass(range, prior);
    RealLine line = {
        .bounds = bounds_of(range, prior),
        .range = range,
        .penalty = penalty_of(prior, range),
        .proper = isfinite(mass) && mass > 0,
        .unit = 1,
    };
    line.log_constant = -line.penalty.constant - (line.proper ? log(mass) : 0);
    if (line.bounds == BOUNDED_BOTH) {
        line.log_constant +=
            (line.penalty.low + line.penalty.high + 1) * log(range.to - range.from);
    }
    if (line.bounds == BOUNDED_NOWHERE && prior.family == PRIOR_NORMAL) {
        line.unit = prior.b;
    }
    return line;
}

double real_line_position(const RealLine *line, double value) {
    const double nearest = 1e-100;
    double above = fmax(value - line->range.from, nearest);
    double below = fmax(line->range.to - value, nearest);
    switch (line->bounds) {
    case BOUNDED_BOTH:
        return log(above / below);
    case BOUNDED_BELOW:
        return log(above);
    case BOUNDED_ABOVE:
        return log(below);
    default:
        return value;
    }
}

/* A gamma prior gives the size of an ordinary value; otherwise the range does. */
static double ordinary_position(const RealLine *line) {
    if (line->penalty.linear > 0) {
        return real_line_position(line, fmin(line->range.from + 1 / line->penalty.linear,
                                             (line->range.from + line->range.to) / 2));
    }
    return line->bounds == BOUNDED_NOWHERE ? line->penalty.centre : 0;
}

double real_line_inside(const RealLine *line, double value) {
    double ordinary = ordinary_position(line);
    if (isnan(value)) {
        return ordinary;
    }
    double position = real_line_position(line, value);
    if (line->bounds == BOUNDED_BOTH) {
        return clamp(position, (Interval){ordinary - 7, 3});
    }
    return line->bounds == BOUNDED_NOWHERE ? position : fmax(position, ordinary - 7);
}

/* A logit of a beta variable has about 1/(a - 1/2) + 1/(b - 1/2), and a log gamma the first term.
 */
double real_line_prior_variance(const RealLine *line) {
    const Penalty *penalty = &line->penalty;
    if (line->bounds == BOUNDED_NOWHERE) {
        return line->unit * line->unit;
    }
    bool has_top = line->bounds == BOUNDED_BOTH && penalty->linear == 0;
    return 1 / (penalty->low + 0.5) + (has_top ? 1 / (penalty->high + 0.5) : 0);
}
