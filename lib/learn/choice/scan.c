#include "learn/choice/scan.h"

#include "base/memory.h"
#include "learn/choice/axis.h"

#include <math.h>

static void place_levels(Dimension *dimension, const ChoiceModel *model) {
    Parameter p = dimension->parameter;
    Interval range = model->ranges[p];
    double width = range.to - range.from;
    Penalty penalty = penalty_of(model->priors[p], range);
    /* Rates matter by their logarithm down to about a thousandth; a first value does not. */
    SearchAxis axis = axis_with_margins(range, (p == Q0 ? 0.1 : 0.003) * width, 0.05 * width);
    double first = axis_position(&axis, range.from + (penalty.low > 0 ? 0.0005 * width : 0));
    double last = axis_position(&axis, range.to - (penalty.high > 0 ? 0.005 * width : 0));
    for (size_t level = 0; level < dimension->level_count; level++) {
        double share = (double)level / (double)(dimension->level_count - 1);
        dimension->values[level] = axis_value(&axis, first + share * (last - first));
        dimension->penalties[level] = penalty_at(&penalty, dimension->values[level]);
    }
}

/* Few trials leave more hollows, and cost less at each point, so they get more levels. */
static size_t level_count(const Scan *scan, size_t trial_count) {
    static const struct {
        double fewest, most, fine;
    } levels[MAX_DIMENSIONS + 1] = {{0}, {24, 32, 64}, {12, 14, 20}, {6, 10, 16}, {5, 7, 10}};
    size_t d = scan->dimension_count;
    if (scan->detail == SCAN_FINE) {
        return (size_t)levels[d].fine;
    }
    double affordable = levels[d].most * sqrt(100 / (double)trial_count);
    return (size_t)lround(clamp(affordable, (Interval){levels[d].fewest, levels[d].most}));
}

static void lay_out(Scan *scan, size_t trial_count) {
    const ChoiceModel *model = scan->model;
    scan->dimension_count = 0;
    for (Parameter p = 0; p < PARAMETER_COUNT; p++) {
        if (model->fitted[p] && parameter_kind(p) == KIND_SHARE) {
            scan->dimensions[scan->dimension_count++].parameter = p;
        }
    }
    scan->point_count = 1;
    for (size_t d = 0; d < scan->dimension_count; d++) {
        Dimension *dimension = &scan->dimensions[d];
        dimension->stride = scan->point_count;
        dimension->level_count = level_count(scan, trial_count);

        place_levels(dimension, model);
        scan->point_count *= dimension->level_count;
    }
}

static size_t level_of(const Dimension *dimension, size_t point) {
    return point / dimension->stride % dimension->level_count;
}

/* Points past the end of the grid wrap round, and fill the last vector. */
static void evaluate_batch(Scan *scan, Likelihood *likelihood, PolicyFitter *fitter, size_t first) {
    size_t left = divide_up(scan->point_count - first, FLOAT_LANES) * FLOAT_LANES;
    size_t count = size_min(left, likelihood->point_limit);
    double penalties[MAX_POINTS] = {0};
    for (size_t d = 0; d < scan->dimension_count; d++) {
        const Dimension *dimension = &scan->dimensions[d];
        for (size_t i = 0; i < count; i++) {
            size_t level = level_of(dimension, first + i);
            likelihood->learner.parameters[dimension->parameter].at[i] = dimension->values[level];
            penalties[i] += dimension->penalties[level];
        }
    }
    likelihood_learn(likelihood, count);
    PolicyFit *fits = scan->fits + first;
    for (size_t i = 0; i < count; i++) {
        if (i % FLOAT_LANES == 0) {
            policy_fit(fitter, i, scan->lowest + scan->slack - penalties[i], &fits[i]);
        }
        fits[i].cost += penalties[i];
        scan->lowest = fits[i].cost < scan->lowest ? fits[i].cost : scan->lowest;
    }
}

void scan_run(Scan *scan, Likelihood *likelihood, ScanDetail detail) {
    scan->model = likelihood->learner.model;
    scan->detail = detail;
    scan->lowest = INFINITY;
    scan->slack = 6 + 0.01 * (double)likelihood->scored_count;
    lay_out(scan, likelihood->scored_count);
    scan->fits = NEW(PolicyFit, scan->point_count + FLOAT_LANES);
    OWNED_BY(policy_fitter_free) PolicyFitter fitter = policy_fitter(likelihood);
    for (size_t first = 0; first < scan->point_count; first += likelihood->point_limit) {
        evaluate_batch(scan, likelihood, &fitter, first);
    }
}

void scan_free(Scan *scan) {
    free(scan->fits);
}

/* How many of its neighbours along the axes lie below a point. Ties go to the earlier point. */
static size_t lower_neighbours(const Scan *scan, size_t point) {
    double cost = scan->fits[point].cost;
    size_t count = 0;
    for (size_t d = 0; d < scan->dimension_count; d++) {
        const Dimension *dimension = &scan->dimensions[d];
        size_t level = level_of(dimension, point);
        count += level > 0 && scan->fits[point - dimension->stride].cost <= cost;
        count +=
            level + 1 < dimension->level_count && scan->fits[point + dimension->stride].cost < cost;
    }
    return count;
}

static Parameters parameters_at(const Scan *scan, size_t point) {
    Parameters parameters = scan->model->fixed;
    parameters.of[BETA] = scan->fits[point].beta;
    parameters.of[STICKINESS] = scan->fits[point].stickiness;
    for (size_t d = 0; d < scan->dimension_count; d++) {
        const Dimension *dimension = &scan->dimensions[d];
        parameters.of[dimension->parameter] = dimension->values[level_of(dimension, point)];
    }
    return model_tie(scan->model, parameters);
}

/* Lists, best first, the best points that have just this many lower neighbours and lie within
 * `height` of the lowest. */
static size_t collect(const Scan *scan, size_t lower, double height, size_t *points, size_t limit) {
    size_t count = 0;
    for (size_t point = 0; point < scan->point_count; point++) {
        double cost = scan->fits[point].cost;
        if (!(cost <= scan->lowest + height) || lower_neighbours(scan, point) != lower) {
            continue;
        }
        size_t place = count;
        for (; place > 0 && scan->fits[points[place - 1]].cost > cost; place--) {
            points[place] = points[place - 1];
        }
        points[place] = point;
        count = size_min(count + 1, limit);
    }
    return count;
}

size_t scan_starts(const Scan *scan, Parameters starts[MAX_STARTS]) {
    bool fine = scan->detail == SCAN_FINE;
    size_t points[MAX_STARTS + 1] = {0}; /* the one more is for a point being dropped */
    size_t count = collect(scan, 0, scan->slack, points, MAX_HOLLOWS);
    /* A valley's floor may hold a dip that falls between the points. */
    count += collect(scan, 1, fine ? 1 : 0.4, points + count, fine ? MAX_FLOORS : 2);
    count = size_max(count, 1);
    for (size_t i = 0; i < count; i++) {
        starts[i] = parameters_at(scan, points[i]);
    }
    return count;
}

/* Adds the place where the cost crosses the ceiling between two neighbours, if it does. */
static void add_crossing(const Scan *scan, size_t inside, size_t neighbour, double ceiling,
                         Extremes *extremes) {
    double low = scan->fits[inside].cost;
    double high = scan->fits[neighbour].cost;
    if (high > ceiling) {
        Parameters crossing = parameters_at(scan, inside);
        Parameters beyond = parameters_at(scan, neighbour);
        double share = (ceiling - low) / (high - low);
        for (Parameter p = 0; p < PARAMETER_COUNT; p++) {
            crossing.of[p] += share * (beyond.of[p] - crossing.of[p]);
        }
        extremes_add(extremes, &crossing);
    }
}

void scan_extend(const Scan *scan, double ceiling, Extremes *extremes) {
    for (size_t point = 0; point < scan->point_count; point++) {
        if (!(scan->fits[point].cost < ceiling)) {
            continue;
        }
        Parameters inside = parameters_at(scan, point);
        extremes_add(extremes, &inside);
        for (size_t d = 0; d < scan->dimension_count; d++) {
            const Dimension *dimension = &scan->dimensions[d];
            size_t level = level_of(dimension, point);
            if (level > 0) {
                add_crossing(scan, point, point - dimension->stride, ceiling, extremes);
            }
            if (level + 1 < dimension->level_count) {
                add_crossing(scan, point, point + dimension->stride, ceiling, extremes);
            }
            /* Beyond the grid's edge nothing is ruled out. */
            if (level == 0 || level + 1 == dimension->level_count) {
                Interval range = scan->model->ranges[dimension->parameter];
                Parameters edge = inside;
                edge.of[dimension->parameter] = level == 0 ? range.from : range.to;
                edge = model_tie(scan->model, edge);
                extremes_add(extremes, &edge);
            }
        }
    }
}
