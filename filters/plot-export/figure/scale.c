#include "plot-export/figure/scale.h"

#include "base/memory.h"
#include "plot-export/figure/label_text.h"

enum { MAX_TICKS = 256, MAX_TICK_LETTERS = 28 };
/* Beyond this, the width of a range could overflow. */
#define LARGEST_PLACE 1e150
#define MOST_OVERHANG 1.5

static bool can_show(const Scale *axis, double place) {
    return fabs(place) < LARGEST_PLACE && (!axis->log || place > 1 / LARGEST_PLACE);
}

double scale_place(Scale *axis, Cell cell) {
    if (!axis->categorical || cell_is_missing(cell)) {
        axis->fractional = axis->fractional || (isfinite(cell) && cell != floor(cell));
        axis->hidden_count += axis->log && cell <= 0;
        return can_show(axis, cell) ? cell : NAN;
    }
    const char *name = cell_is_number(cell) ? label_number(cell, 15) : cell_name(cell);
    return (double)dictionary_add(&axis->categories, name, strlen(name));
}

void scale_include(Scale *axis, double place) {
    if (can_show(axis, place)) {
        axis->range.from = axis->has_range && axis->range.from < place ? axis->range.from : place;
        axis->range.to = axis->has_range && axis->range.to > place ? axis->range.to : place;
        axis->has_range = true;
    }
}

double scale_fraction(const Scale *axis, double place) {
    Interval range = axis->range;
    return axis->log ? log(place / range.from) / log(range.to / range.from)
                     : (place - range.from) / (range.to - range.from);
}

double scale_place_at(const Scale *axis, double fraction) {
    Interval range = axis->range;
    return axis->log ? range.from * pow(range.to / range.from, fraction)
                     : range.from + fraction * (range.to - range.from);
}

void scale_settle(Scale *axis, Interval wanted, double margin_below, double margin_above) {
    Interval *range = &axis->range;
    if (!isnan(wanted.from)) {
        *range = wanted;
        return;
    }
    if (axis->categorical) {
        /* Traces may stray a little past the first and last rows. */
        double last = fmax((double)axis->categories.count, 1) - 1;
        *range = (Interval){fmax(fmin(range->from, -0.5), -MOST_OVERHANG),
                            fmin(fmax(range->to, last + 0.5), last + MOST_OVERHANG)};
        return;
    }
    if (!axis->has_range) {
        *range = axis->log ? (Interval){1, 10} : (Interval){0, 1};
    }
    if (range->to - range->from <= 1e-12 * fabs(range->to) + (axis->log ? 0 : 1 / LARGEST_PLACE)) {
        double half = axis->log || fabs(range->to) > 1 / LARGEST_PLACE ? fabs(range->to) / 2 : 1;
        *range = (Interval){range->from - half, range->to + half};
    }
    *range =
        (Interval){scale_place_at(axis, -margin_below), scale_place_at(axis, 1 + margin_above)};
}

double scale_round_up(double size) {
    double power = pow(10, floor(log10(size)));
    double leading = size / power;
    return power * (leading <= 1 ? 1 : leading <= 2 ? 2 : leading <= 5 ? 5 : 10);
}

static void add_tick(Scale *axis, double at, const char *label) {
    double fraction = scale_fraction(axis, at);
    if (axis->tick_count < MAX_TICKS && fraction > -1e-9 && fraction < 1 + 1e-9) {
        axis->ticks[axis->tick_count++] = (Tick){at, label};
    }
}

static void choose_categories(Scale *axis, double most) {
    size_t count = axis->categories.count;
    size_t step = (size_t)ceil((double)count / fmin(most, MAX_TICKS));
    for (size_t i = 0; i < count; i += step) {
        add_tick(axis, (double)i, label_shorten(axis->categories.entries[i].key, MAX_TICK_LETTERS));
    }
}

/* Every label has the same number of decimals. */
static const char *linear_label(double value, double step) {
    int decimals = (int)fmax(0, -floor(log10(step) + 1e-9));
    if (step >= 1e6 || (decimals > 5 && fabs(value) < 1e-3)) {
        return intern_format("%s%g", value < 0 ? "−" : "", fabs(value));
    }
    return label_fixed(value, decimals);
}

static void choose_linear(Scale *axis, double most) {
    double from = fmin(axis->range.from, axis->range.to);
    double width = fabs(axis->range.to - axis->range.from);
    double step = scale_round_up(width / most);
    step = !axis->fractional && width > 1 && fabs(from) + width > 2 ? fmax(step, 1) : step;
    for (int i = 0; i <= (int)most + 1; i++) {
        double at = (floor(from / step) + i) * step;
        bool named = at >= 1 && at <= (double)axis->names.count && at == floor(at);
        if (named || axis->names.count == 0) {
            add_tick(axis, at, named ? axis->names.items[(size_t)at - 1] : linear_label(at, step));
        }
    }
}

static void choose_logarithmic(Scale *axis, double most) {
    double decades = log10(axis->range.to / axis->range.from);
    int stride = (int)ceil(decades / most);
    int last = (int)ceil(log10(axis->range.to));
    bool plain = axis->range.from >= 1e-3 && axis->range.to < 1e4;
    for (int exponent = (int)floor(log10(axis->range.from)); exponent <= last; exponent++) {
        for (int digit = 1; exponent % stride == 0 && digit <= (stride > 1 ? 1 : 9); digit++) {
            double at = digit * pow(10, exponent);
            bool between = (digit == 2 || digit == 5) && 3 * decades <= most + 1;
            const char *label = plain ? label_number(at, 3) : label_power_of_ten(exponent);
            add_tick(axis, at, digit == 1 || (plain && between) ? label : NULL);
        }
    }
}

void scale_choose_ticks(Scale *axis, double most) {
    RESIZE(axis->ticks, MAX_TICKS);
    axis->tick_count = 0;
    most = fmax(most, 3);
    if (axis->categorical) {
        choose_categories(axis, most);
    } else if (axis->log && axis->range.to >= 10 * axis->range.from) {
        choose_logarithmic(axis, most);
    } else {
        choose_linear(axis, most);
    }
}

void scale_free(Scale *axis) {
    dictionary_free(&axis->categories);
    names_free(&axis->names);
    free(axis->ticks);
}
