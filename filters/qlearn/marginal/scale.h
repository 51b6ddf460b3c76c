/* The scale on which a parameter is integrated: its RealLine, except that a share s of a finite
 * range lies at log(-log(1 - s)) instead of its logit. For a learning rate that is the logarithm of
 * a speed, so its trade-off with beta stays nearly straight, and fewer points cover it. */
#pragma once

#include "model/lanes.h"
#include "model/real_line.h"

/* A place on the scale, given as a position on the RealLine. */
typedef struct {
    double place;
    double stretch; /* d position / d place */
} ScalePoint;

static inline ScalePoint scale_point(const RealLine *line, double position) {
    if (line->bounds != BOUNDED_BOTH) {
        return (ScalePoint){position, 1};
    }
    const double speed = log1p(exp(position));
    return (ScalePoint){log(speed), -speed / expm1(-speed)};
}

/* The values at some places. Adds the log density of the places under the prior to `log_priors`.
 * Each slow function has a loop of its own, in which the vectors need not wait for each other. */
VECTOR_INLINE void scale_values(const RealLine *line, const Doubles *places, Doubles *values,
                                Doubles *log_priors) {
    if (line->bounds != BOUNDED_BOTH) {
        for (size_t v = 0; v < VECTORS; v++) {
            Doubles slopes;
            values[v] = real_line_values(line, places[v], &slopes);
            log_priors[v] += real_line_log_prior(line, places[v], values[v]);
        }
        return;
    }
    Doubles speeds[VECTORS];
    Doubles shares[VECTORS];
    EACH_VECTOR(v) {
        speeds[v] = doubles_exp(doubles_min(places[v], doubles_of(300)));
    }
    EACH_VECTOR(v) {
        shares[v] = doubles_select(speeds[v] < 1e-6, speeds[v], 1 - doubles_exp(-speeds[v]));
    }
    const Interval range = line->range;
    EACH_VECTOR(v) {
        values[v] =
            doubles_min(range.from + (range.to - range.from) * shares[v], doubles_of(range.to));
        log_priors[v] += real_line_smooth_prior(line, values[v]) +
                         line->penalty.low * doubles_log(shares[v]) -
                         (line->penalty.high + 1) * speeds[v] + places[v];
    }
}
