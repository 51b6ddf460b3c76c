#include "qlearn/fit/starts.h"

static bool is_flat(const Objective *objective, size_t axis) {
    return objective_parameter(objective, axis)->prior.family == PRIOR_FLAT;
}

/* Rates matter by their logarithm, down to a few thousandths. Without a prior, optima also lie at
 * steep gains and on the walls, so the span runs past those and some starts land on them. */
static Interval span_of(const SearchAxis *axis, bool flat) {
    static const Interval likely[] = {
        [KIND_SHARE] = {-6, 3.5}, [KIND_GAIN] = {0, 3.5}, [KIND_OFFSET] = {-1.5, 1.5}};
    static const Interval overhang[] = {
        [KIND_SHARE] = {1.4, 0.7}, [KIND_GAIN] = {0, 0}, [KIND_OFFSET] = {0, 0}};
    Interval span = likely[axis->kind];
    span.to += flat && axis->kind == KIND_GAIN ? 2 : 0;
    span = (Interval){clamp(span.from, axis->box), clamp(span.to, axis->box)};
    const Interval extra = overhang[axis->kind];
    return flat ? (Interval){span.from - extra.from, span.to + extra.to} : span;
}

/* The evenest known strides in n dimensions are the powers of 1/x, where x^(n + 1) = x + 1. */
Starts starts_of(const Objective *objective) {
    Starts starts = {objective};
    double root = 1.5;
    for (int i = 0; i < 8; i++) {
        root = pow(1 + root, 1 / ((double)objective->count + 1));
    }
    for (size_t i = 0; i < objective->count; i++) {
        starts.spans[i] = span_of(&objective->axes[i], is_flat(objective, i));
        starts.strides[i] = (i > 0 ? starts.strides[i - 1] : 1) / root;
    }
    return starts;
}

Coordinates starts_take(Starts *starts) {
    const Objective *objective = starts->objective;
    Coordinates position = {0};
    for (size_t i = 0; i < objective->count; i++) {
        const double turns = 0.5 + (double)starts->taken * starts->strides[i];
        const Interval span = starts->spans[i];
        position.at[i] = clamp(span.from + (turns - floor(turns)) * (span.to - span.from),
                               objective->axes[i].box);
    }
    starts->taken++;
    return position;
}

/* The weight of a habit in a softmax has one optimum for any values of the other parameters. */
static bool is_habit_weight(const Objective *objective, size_t axis) {
    const Parameter *parameter = objective_parameter(objective, axis);
    return parameter->is_habit && parameter->kind == KIND_OFFSET && !is_flat(objective, axis);
}

/* More parameters leave more room for minima, and so does a prior that rules nothing out. Each
 * rival suggests that there are more. */
size_t starts_wanted(const Starts *starts, size_t rival_count) {
    enum { FEWEST = 16, PER_RIVAL = 8, MOST_RIVALS = 6, WITHOUT_PRIORS = 4, MOST_DOUBLINGS = 3 };
    const Objective *objective = starts->objective;
    size_t count = FEWEST + PER_RIVAL * size_min(rival_count, MOST_RIVALS);
    bool any_flat = false;
    size_t size = 0;
    for (size_t i = 0; i < objective->count; i++) {
        any_flat |= is_flat(objective, i);
        size += !is_habit_weight(objective, i);
    }
    count *= any_flat && objective->count > 2 ? WITHOUT_PRIORS : 1 + any_flat;
    return count << size_min(size_max(size, 3) - 3, MOST_DOUBLINGS);
}
