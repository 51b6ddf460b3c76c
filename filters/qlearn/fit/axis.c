#include "qlearn/fit/axis.h"

static double unclamped_value(const SearchAxis *axis, double position) {
    if (axis->kind == KIND_OFFSET) {
        return axis->origin + axis->span * position;
    }
    return axis->origin + axis->span / ((axis->kind == KIND_SHARE) + exp(-position));
}

static double unclamped_position(const SearchAxis *axis, double value) {
    const double share = (value - axis->origin) / axis->span;
    if (axis->kind == KIND_OFFSET) {
        return share;
    }
    return log(axis->kind == KIND_SHARE ? share / (1 - share) : share);
}

/* An axis reaches an end of the range by running on a little past it. */
static SearchAxis axis_of(const Parameter *parameter, bool reaches_bottom, bool reaches_top) {
    const double farthest = 1e6; /* in units, where the range has no end */
    const Interval range = parameter->range;
    SearchAxis axis = {parameter->kind, range, .origin = parameter->centre,
                       .span = parameter->unit};
    Interval limits = {-farthest, farthest};
    if (parameter->kind == KIND_SHARE) {
        const double width = range.to - range.from;
        axis.origin = range.from - (reaches_bottom ? 0.002 * width : 0);
        axis.span = range.to + (reaches_top ? 0.02 * width : 0) - axis.origin;
        limits = (Interval){range.from == 0 ? -40 : -25, 16};
    } else if (parameter->kind == KIND_GAIN) {
        axis.span = fmin(parameter->unit, (range.to - range.from) / 2);
        axis.origin = range.from - (reaches_bottom ? 0.1 * axis.span : 0);
        limits =
            (Interval){range.from == 0 ? -40 : -20, isfinite(range.to) ? INFINITY : log(farthest)};
    }
    const Interval walls = {unclamped_position(&axis, range.from),
                            unclamped_position(&axis, range.to)};
    axis.box = (Interval){fmax(walls.from, limits.from), fmin(walls.to, limits.to)};
    /* An optimum on a bound is reported as the bound, free of rounding. */
    axis.ends.from =
        axis.box.from == walls.from ? range.from : unclamped_value(&axis, axis.box.from);
    axis.ends.to = axis.box.to == walls.to ? range.to : unclamped_value(&axis, axis.box.to);
    return axis;
}

SearchAxis axis_for_search(const Parameter *parameter) {
    const Prior prior = parameter->prior;
    const bool has_shapes = prior.family == PRIOR_BETA || prior.family == PRIOR_GAMMA;
    return axis_of(parameter, !has_shapes || prior.a == 1,
                   prior.family != PRIOR_BETA || prior.b == 1);
}

SearchAxis axis_for_posterior(const Parameter *parameter) {
    return axis_of(parameter, false, false);
}

double axis_value(const SearchAxis *axis, double position) {
    if (position <= axis->box.from || position >= axis->box.to) {
        return position <= axis->box.from ? axis->ends.from : axis->ends.to;
    }
    return clamp(unclamped_value(axis, position), axis->ends);
}

double axis_position(const SearchAxis *axis, double value) {
    if (value <= axis->ends.from || value >= axis->ends.to) {
        return value <= axis->ends.from ? axis->box.from : axis->box.to;
    }
    return clamp(unclamped_position(axis, value), axis->box);
}
