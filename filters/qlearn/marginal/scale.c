#include "qlearn/marginal/scale.h"

IntegrationScale scale_of(RealLine line) {
    IntegrationScale scale = {line, .ordinary = real_line_inside(&line, NAN)};
    if (line.bounds == BOUNDED_BOTH) {
        scale.origin = line.range.from;
        scale.span = line.range.to - line.range.from;
    } else if (line.bounds == BOUNDED_NOWHERE) {
        scale.origin = scale.ordinary;
        scale.span = line.unit;
        scale.log_constant = log(line.unit);
    } else {
        const bool rises = line.bounds == BOUNDED_BELOW;
        scale.origin = rises ? line.range.from : line.range.to;
        scale.span = rises ? exp(scale.ordinary) : -exp(scale.ordinary);
        scale.log_constant = (line.penalty.low + 1) * scale.ordinary;
    }
    scale.log_constant += line.log_constant - line.penalty.linear * scale.origin;
    return scale;
}

ScalePoint scale_point(const IntegrationScale *scale, double position) {
    if (scale->line.bounds != BOUNDED_BOTH) {
        return (ScalePoint){(position - scale->ordinary) / scale->line.unit, scale->line.unit};
    }
    const double speed = log1p(exp(position));
    return (ScalePoint){log(speed), -speed / expm1(-speed)};
}

double scale_prior_variance(const IntegrationScale *scale) {
    const double stretch = scale_point(scale, scale->ordinary).stretch;
    return real_line_prior_variance(&scale->line) / (stretch * stretch);
}
