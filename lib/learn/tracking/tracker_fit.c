/* With sigma at its best value, the likelihood falls as the mean squared residual rises. That is
 * scanned over a Sobol sequence, and the best points are polished by Nelder and Mead's simplex. */
#include "learn/tracking/tracker_fit.h"

#include "base/memory.h"
#include "learn/tracking/saturate.h"

#include <gsl/gsl_multimin.h>
#include <gsl/gsl_qrng.h>
#include <gsl/gsl_sort.h>
#include <math.h>
#include <string.h>

/* For each free parameter. The best points of a finer scan crowd into one basin, and miss others.
 */
enum { SCAN_POINTS_EACH = 32, POLISHED_EACH = 8, STEPS_EACH = 150, FINAL_POLISHES = 3 };

typedef struct {
    Tracker tracker;
    const TrackerParameter *parameters;
    const Reporter *subject;
    double *values;
    size_t dimensions;
    Course course;
    TrackerState *learner;
    size_t scored;
} Problem;

/* A point of the search has an angle for each free parameter. Any angle gives a valid value, and 0
 * to pi/2 covers them all, so that the search needs no bounds and can still end on one. */
typedef struct {
    double angles[MAX_FITTED_PARAMETERS];
    double cost;
} Point;

static double value_at(TrackerParameterKind kind, double angle) {
    return kind == PARAMETER_SIZE ? fmin(pow(tan(angle), 4), 1e12) : pow(sin(angle), 2);
}

static void set_values(Problem *problem, const double *angles) {
    size_t rates = 0;
    for (size_t i = 0; i < problem->tracker.parameter_count; i++) {
        const TrackerParameter *parameter = &problem->parameters[i];
        if (parameter->held) {
            continue;
        }
        problem->values[i] = value_at(parameter->kind, *angles++);
        rates = parameter->kind == PARAMETER_RATE ? rates + 1 : 0;
        gsl_sort(&problem->values[i + 1 - rates], 1, rates);
    }
}

static double mean_squared_residual(Problem *problem) {
    const Reporter *subject = problem->subject;
    const double *reports = subject->inputs[INPUT_REPORT];
    const double *predictions = problem->course.prediction;
    memset(problem->learner->state, 0, problem->tracker.state_size);
    double sum = 0;
    problem->scored = 0;
    for (size_t from = 0, to = 1; from < subject->count; from = to++) {
        while (to < subject->count && !subject->fresh[to]) {
            to++;
        }
        problem->learner->started = false;
        tracker_follow(problem->learner, &problem->tracker, &problem->course, from, to);
        bool scoring = !subject->starts_from_report;
        for (size_t trial = from; trial < to; trial++) {
            double residual = reports[trial] - predictions[trial];
            if (scoring && !isnan(residual)) {
                sum += residual * residual;
                problem->scored++;
            }
            scoring = scoring || !isnan(residual);
        }
    }
    return saturate(sum, 0, DBL_MAX) / fmax((double)problem->scored, 1);
}

static double cost_at(const gsl_vector *angles, void *problem) {
    set_values(problem, angles->data);
    return mean_squared_residual(problem);
}

static void polish(Problem *problem, Point *point, double tolerance) {
    const size_t dimensions = problem->dimensions;
    double sizes[MAX_FITTED_PARAMETERS];
    gsl_vector_view steps = gsl_vector_view_array(sizes, dimensions);
    gsl_vector_view angles = gsl_vector_view_array(point->angles, dimensions);
    gsl_vector_set_all(&steps.vector, 0.05);
    gsl_multimin_function function = {.f = cost_at, .n = dimensions, .params = problem};
    gsl_multimin_fminimizer *simplex =
        gsl_multimin_fminimizer_alloc(gsl_multimin_fminimizer_nmsimplex2, dimensions);
    gsl_multimin_fminimizer_set(simplex, &function, &angles.vector, &steps.vector);
    size_t steps_left = STEPS_EACH * dimensions;
    while (gsl_multimin_fminimizer_iterate(simplex) == GSL_SUCCESS && --steps_left > 0 &&
           simplex->size > tolerance) {
    }
    gsl_vector_memcpy(&angles.vector, simplex->x);
    point->cost = simplex->fval;
    gsl_multimin_fminimizer_free(simplex);
}

/* A simplex only comes near a bound, which a reader should see as exactly 0 or 1. */
static void settle_on_bounds(Problem *problem, Point *point) {
    for (size_t i = 0; i < problem->dimensions; i++) {
        Point moved = *point;
        const double angle = asin(fabs(sin(point->angles[i])));
        moved.angles[i] = angle < M_PI_4 ? 0 : M_PI_2;
        set_values(problem, moved.angles);
        if (fabs(angle - moved.angles[i]) < 0.01 &&
            mean_squared_residual(problem) <= point->cost * (1 + 1e-12)) {
            *point = moved;
        }
    }
}

static int by_cost(const void *a, const void *b) {
    double difference = ((const Point *)a)->cost - ((const Point *)b)->cost;
    return (difference > 0) - (difference < 0);
}

static void search(Problem *problem) {
    const size_t dimensions = problem->dimensions;
    const size_t count = SCAN_POINTS_EACH * dimensions;
    OWNED Point *points = NEW(Point, count);
    gsl_qrng *sobol = gsl_qrng_alloc(gsl_qrng_sobol, (unsigned)dimensions);
    for (Point *point = points; point < points + count; point++) {
        gsl_vector_view angles = gsl_vector_view_array(point->angles, dimensions);
        gsl_qrng_get(sobol, point->angles);
        gsl_vector_scale(&angles.vector, M_PI_2);
        point->cost = cost_at(&angles.vector, problem);
    }
    gsl_qrng_free(sobol);
    qsort(points, count, sizeof *points, by_cost);
    for (size_t i = 0; i < POLISHED_EACH * dimensions; i++) {
        polish(problem, &points[i], 1e-3);
    }
    qsort(points, POLISHED_EACH * dimensions, sizeof *points, by_cost);
    /* A simplex can collapse short of the optimum, and a new one then goes on. */
    for (size_t i = 0; i < FINAL_POLISHES; i++) {
        polish(problem, &points[0], 1e-7);
    }
    settle_on_bounds(problem, &points[0]);
    set_values(problem, points[0].angles);
}

TrackerFit tracker_fit(const Tracker *tracker, const TrackerParameter *parameters,
                       const Reporter *subject, double *values) {
    OWNED double *predictions = NEW(double, subject->count);
    OWNED double *estimates = NEW(double, subject->count);
    OWNED double *unread = NEW(double, subject->count);
    OWNED double **details = NEW(double *, tracker->detail_count);
    OWNED TrackerState *learner = tracker_state_new(tracker);
    Problem problem = {*tracker,
                       parameters,
                       subject,
                       values,
                       .learner = learner,
                       .course = {.prediction = predictions,
                                  .estimate = estimates,
                                  .learning_rate = unread,
                                  .details = details}};
    memcpy(problem.course.inputs, subject->inputs, sizeof subject->inputs);
    for (size_t i = 0; i < tracker->detail_count; i++) {
        details[i] = unread;
    }
    for (size_t i = 0; i < tracker->parameter_count; i++) {
        values[i] = tracker->values[i];
        problem.dimensions += !parameters[i].held;
    }
    problem.tracker.values = values;

    double variance = mean_squared_residual(&problem);
    TrackerFit fit = {problem.scored, problem.dimensions + 1, .sigma = NAN, .nll = NAN};
    if (fit.scored <= fit.free_count) {
        return fit;
    }
    if (problem.dimensions > 0) {
        search(&problem);
        variance = mean_squared_residual(&problem);
    }
    fit.sigma = sqrt(variance);
    if (variance > 0) {
        fit.nll = 0.5 * (double)fit.scored * (log(2 * M_PI) + log(variance) + 1);
    }
    return fit;
}
