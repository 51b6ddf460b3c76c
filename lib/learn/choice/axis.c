#include "learn/choice/axis.h"

#include <math.h>

SearchAxis axis_with_margins(Interval range, double below, double above) {
    double width = range.to - range.from;
    /* With no margin the end is at infinity, and the box stops a hair short of it. */
    double lowest = range.from == 0 ? -50 : -30;
    Interval box = {below > 0 ? log(below / (width + above)) : lowest,
                    above > 0 ? log((width + below) / above) : 16};
    return (SearchAxis){range, box, range.from - below, below + width + above};
}

static SearchAxis axis_of(const ChoiceModel *model, Parameter parameter, bool bottom, bool top) {
    Interval range = model->ranges[parameter];
    double width = range.to - range.from;
    switch (parameter_kind(parameter)) {
    case KIND_SHARE:
        return axis_with_margins(range, bottom ? 0.002 * width : 0, top ? 0.02 * width : 0);
    case KIND_GAIN:
        return axis_with_margins(range, bottom ? 0.1 / model->reward_scale : 0, 10 * width);
    default:
        return (SearchAxis){.range = range, .box = range};
    }
}

SearchAxis axis_for_search(const ChoiceModel *model, Parameter parameter) {
    Penalty penalty = penalty_of(model->priors[parameter], model->ranges[parameter]);
    return axis_of(model, parameter, penalty.low == 0, penalty.high == 0);
}

SearchAxis axis_for_posterior(const ChoiceModel *model, Parameter parameter) {
    return axis_of(model, parameter, false, false);
}

double axis_value(const SearchAxis *axis, double position) {
    position = clamp(position, axis->box);
    if (axis->span == 0) {
        return position;
    }
    /* An optimum on a bound is reported as the bound, free of rounding. */
    if (position == axis->box.from && axis->origin < axis->range.from) {
        return axis->range.from;
    }
    double value = axis->origin + axis->span / (1 + exp(-position));
    bool reaches_top = fabs(value - axis->range.to) < 1e-14 * axis->span;
    return reaches_top ? axis->range.to : clamp(value, axis->range);
}

double axis_position(const SearchAxis *axis, double value) {
    if (axis->span == 0) {
        return clamp(value, axis->box);
    }
    if (value <= axis->range.from || value >= axis->range.to) {
        return value <= axis->range.from ? axis->box.from : axis->box.to;
    }
    double above_origin = value - axis->origin;
    return clamp(log(above_origin / (axis->span - above_origin)), axis->box);
}

double axis_log_stretch(const SearchAxis *axis, double position) {
    return axis->span == 0 ? 0 : log(axis->span / (2 + 2 * cosh(position)));
}
