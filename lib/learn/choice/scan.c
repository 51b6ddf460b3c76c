#include "learn/choice/scan.h"

#include "base/memory.h"
#include "learn/choice/axis.h"
#include "learn/choice/policy.h"

#include <math.h>

enum { MAX_DIMENSIONS = 4, MAX_LEVELS = 64 };

typedef struct {
    Parameter parameter;
    size_t stride;
    size_t level_count;
    double values[MAX_LEVELS];
    double penalties[MAX_LEVELS];
} Dimension;

typedef struct {
    size_t dimension_count;
    Dimension dimensions[MAX_DIMENSIONS];
    size_t point_count;
    PolicyFit *fits; /* for each point, with every penalty in the cost */
    double lowest;
    double slack; /* how far above the lowest point the best hollow may seem to lie */
} Grid;

static void place_levels(Dimension *dimension, const ChoiceModel *model) {
    Parameter p = dimension->parameter;
    Interval range = model->ranges[p];
    double width = range.to - range.from;
    Penalty penalty = penalty_of(model->priors[p], range);
    /* Rates matter by their logarithm down to about a thousandth; a first value does not. */
    Axis axis = axis_with_margins(range, (p == Q0 ? 0.1 : 0.003) * width, 0.05 * width);
    double first = axis_position(&axis, range.from + (penalty.low > 0 ? 0.0005 * width : 0));
    double last = axis_position(&axis, range.to - (penalty.high > 0 ? 0.005 * width : 0));
    for (size_t level = 0; level < dimension->level_count; level++) {
        double share = (double)level / (double)(dimension->level_count - 1);
        dimension->values[level] = axis_value(&axis, first + share * (last - first));
        dimension->penalties[level] = penalty_at(&penalty, dimension->values[level]);
    }
}

static void lay_out(Grid *grid, const ChoiceModel *model, ScanDetail detail) {
    static const size_t levels[][MAX_DIMENSIONS + 1] = {
        [SCAN_COARSE] = {0, 32, 12, 10, 7}, [SCAN_FINE] = {0, 64, 20, 16, 10}};
    grid->dimension_count = 0;
    for (Parameter p = 0; p < PARAMETER_COUNT; p++) {
        if (model->fitted[p] && parameter_kind(p) == KIND_SHARE) {
            grid->dimensions[grid->dimension_count++].parameter = p;
        }
    }
    grid->point_count = 1;
    for (size_t d = 0; d < grid->dimension_count; d++) {
        Dimension *dimension = &grid->dimensions[d];
        dimension->stride = grid->point_count;
        dimension->level_count = levels[detail][grid->dimension_count];
        place_levels(dimension, model);
        grid->point_count *= dimension->level_count;
    }
}

static size_t level_of(const Dimension *dimension, size_t point) {
    return point / dimension->stride % dimension->level_count;
}

/* Points past the end of the grid wrap round, and fill the last vector. */
static void evaluate_batch(Grid *grid, Likelihood *likelihood, PolicyFitter *fitter, size_t first) {
    size_t left = (grid->point_count - first + FLOAT_LANES - 1) / FLOAT_LANES * FLOAT_LANES;
    size_t count = size_min(left, likelihood->point_limit);
    double penalties[MAX_POINTS] = {0};
    for (size_t d = 0; d < grid->dimension_count; d++) {
        const Dimension *dimension = &grid->dimensions[d];
        for (size_t i = 0; i < count; i++) {
            size_t level = level_of(dimension, first + i);
            likelihood->learner.parameters[dimension->parameter].at[i] = dimension->values[level];
            penalties[i] += dimension->penalties[level];
        }
    }
    likelihood_learn(likelihood, count);
    PolicyFit *fits = grid->fits + first;
    for (size_t i = 0; i < count; i++) {
        if (i % FLOAT_LANES == 0) {
            policy_fit(fitter, i, grid->lowest + grid->slack - penalties[i], &fits[i]);
        }
        fits[i].cost += penalties[i];
        grid->lowest = fits[i].cost < grid->lowest ? fits[i].cost : grid->lowest;
    }
}

/* How many of its neighbours along the axes lie below a point. Ties go to the earlier point. */
static size_t lower_neighbours(const Grid *grid, size_t point) {
    double cost = grid->fits[point].cost;
    size_t count = 0;
    for (size_t d = 0; d < grid->dimension_count; d++) {
        const Dimension *dimension = &grid->dimensions[d];
        size_t level = level_of(dimension, point);
        count += level > 0 && grid->fits[point - dimension->stride].cost <= cost;
        count +=
            level + 1 < dimension->level_count && grid->fits[point + dimension->stride].cost < cost;
    }
    return count;
}

static Start start_at(const Grid *grid, const ChoiceModel *model, size_t point) {
    Start start = {model->fixed, grid->fits[point].cost};
    start.parameters.of[BETA] = grid->fits[point].beta;
    start.parameters.of[STICKINESS] = grid->fits[point].stickiness;
    for (size_t d = 0; d < grid->dimension_count; d++) {
        const Dimension *dimension = &grid->dimensions[d];
        start.parameters.of[dimension->parameter] = dimension->values[level_of(dimension, point)];
    }
    return start;
}

/* Keeps a list in order, dropping its worst when it is full. Returns the new count. */
static size_t insert(Start *starts, size_t count, size_t limit, Start start) {
    size_t place = count;
    for (; place > 0 && starts[place - 1].cost > start.cost; place--) {
        if (place < limit) {
            starts[place] = starts[place - 1];
        }
    }
    if (place < limit) {
        starts[place] = start;
    }
    return size_min(count + 1, limit);
}

/* Lists the best points that have just this many lower neighbours, and lie within `height`. */
static size_t collect(const Grid *grid, const ChoiceModel *model, size_t lower, double height,
                      Start *starts, size_t limit) {
    size_t count = 0;
    for (size_t point = 0; point < grid->point_count; point++) {
        if (grid->fits[point].cost <= grid->lowest + height &&
            lower_neighbours(grid, point) == lower) {
            count = insert(starts, count, limit, start_at(grid, model, point));
        }
    }
    return count;
}

size_t scan_for_starts(Likelihood *likelihood, ScanDetail detail, Start starts[MAX_STARTS]) {
    const ChoiceModel *model = likelihood->learner.model;
    Grid grid = {.lowest = INFINITY, .slack = 6 + 0.01 * (double)likelihood->scored_count};
    lay_out(&grid, model, detail);
    OWNED PolicyFit *fits = NEW(PolicyFit, grid.point_count + FLOAT_LANES);
    OWNED_BY(policy_fitter_free) PolicyFitter fitter = policy_fitter(likelihood);
    grid.fits = fits;
    for (size_t first = 0; first < grid.point_count; first += likelihood->point_limit) {
        evaluate_batch(&grid, likelihood, &fitter, first);
    }
    size_t count = collect(&grid, model, 0, grid.slack, starts, MAX_HOLLOWS);
    /* A valley's floor may hold a dip that falls between the points. */
    size_t floors = detail == SCAN_FINE ? MAX_FLOORS : 2;
    count += collect(&grid, model, 1, detail == SCAN_FINE ? 1 : 0.4, starts + count, floors);
    return count > 0 ? count : insert(starts, 0, 1, start_at(&grid, model, 0));
}
