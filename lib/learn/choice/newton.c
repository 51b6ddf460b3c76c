#include "learn/choice/newton.h"

#include <math.h>

/* Replaces the lower triangle by its Cholesky factor. */
static bool factorise(Square *matrix, size_t count) {
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j <= i; j++) {
            double rest = matrix->at[i][j];
            for (size_t k = 0; k < j; k++) {
                rest -= matrix->at[i][k] * matrix->at[j][k];
            }
            if (j == i && !(rest > 0)) {
                return false;
            }
            matrix->at[i][j] = j == i ? sqrt(rest) : rest / matrix->at[j][j];
        }
    }
    return true;
}

static void solve(const Square *factor, size_t count, double *x) {
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < i; k++) {
            x[i] -= factor->at[i][k] * x[k];
        }
        x[i] /= factor->at[i][i];
    }
    for (size_t i = count; i-- > 0;) {
        for (size_t k = i + 1; k < count; k++) {
            x[i] -= factor->at[k][i] * x[k];
        }
        x[i] /= factor->at[i][i];
    }
}

bool square_invert(const Square *matrix, size_t count, Square *inverse, double *log_determinant) {
    Square factor = *matrix;
    if (!factorise(&factor, count)) {
        return false;
    }
    *inverse = (Square){0};
    *log_determinant = 0;
    for (size_t i = 0; i < count; i++) {
        inverse->at[i][i] = 1;
        solve(&factor, count, inverse->at[i]);
        *log_determinant += 2 * log(factor.at[i][i]);
    }
    return true;
}

/* A step from an expansion. Pinned variables go to a wall of the box and stay there. */
typedef struct {
    Position target;
    bool pinned[MAX_VARIABLES];
    double length; /* the largest move, before any is cut short by a wall */
} Step;

/* Moves the unpinned variables to the minimum of the quadratic, with `damping` added to its
 * diagonal. False if it has none. */
static bool aim(const Expansion *from, size_t count, double damping, Step *step) {
    Square system;
    double move[MAX_VARIABLES];
    for (size_t i = 0; i < count; i++) {
        move[i] = step->pinned[i] ? 0 : -from->gradient[i];
        for (size_t j = 0; j < count; j++) {
            bool coupled = !step->pinned[i] && !step->pinned[j];
            system.at[i][j] = coupled ? from->hessian.at[i][j] : 0;
            if (!step->pinned[i] && step->pinned[j]) {
                move[i] -= from->hessian.at[i][j] * (step->target.at[j] - from->position.at[j]);
            }
        }
        system.at[i][i] += step->pinned[i] ? 1 : damping;
    }
    if (!factorise(&system, count)) {
        return false;
    }
    solve(&system, count, move);
    step->length = 0;
    for (size_t i = 0; i < count; i++) {
        if (!step->pinned[i]) {
            step->target.at[i] = from->position.at[i] + move[i];
        }
        double distance = fabs(step->target.at[i] - from->position.at[i]);
        step->length = distance > step->length ? distance : step->length;
    }
    return true;
}

/* Damps the step until it is within the radius. */
static void aim_within(const Expansion *from, size_t count, double radius, Step *step) {
    double slope = 1e-12;
    for (size_t i = 0; i < count; i++) {
        slope += step->pinned[i] ? 0 : fabs(from->gradient[i]);
    }
    double damping = 0;
    while (isfinite(damping) && !(aim(from, count, damping, step) && step->length <= radius)) {
        damping = damping == 0 ? slope / radius / 256 : 2 * damping;
    }
}

/* Pins the variable that is first to leave the box on the way to the target, if any is. */
static bool pin_first_to_leave(const Descent *descent, const Expansion *from, Step *step) {
    size_t first = descent->count;
    double soonest = INFINITY;
    double its_wall = 0;
    for (size_t i = 0; i < descent->count; i++) {
        double target = step->target.at[i];
        double wall = target < descent->box[i].from ? descent->box[i].from : descent->box[i].to;
        double when = (wall - from->position.at[i]) / (target - from->position.at[i]);
        if ((target < descent->box[i].from || target > descent->box[i].to) && when < soonest) {
            first = i;
            soonest = when;
            its_wall = wall;
        }
    }
    if (first == descent->count) {
        return false;
    }
    step->pinned[first] = true;
    step->target.at[first] = its_wall;
    return true;
}

static Step plan(const Descent *descent, const Expansion *from, double radius) {
    Step step = {.target = from->position};
    for (size_t i = 0; i < descent->count; i++) {
        double wall = from->gradient[i] > 0 ? descent->box[i].from : descent->box[i].to;
        step.pinned[i] = from->position.at[i] == wall;
    }
    do {
        aim_within(from, descent->count, radius, &step);
    } while (pin_first_to_leave(descent, from, &step));
    return step;
}

static double expected_gain(const Expansion *from, size_t count, const Position *target) {
    double gain = 0;
    for (size_t i = 0; i < count; i++) {
        double slope = from->gradient[i];
        for (size_t j = 0; j < count; j++) {
            slope += from->hessian.at[i][j] * (target->at[j] - from->position.at[j]) / 2;
        }
        gain -= slope * (target->at[i] - from->position.at[i]);
    }
    return gain;
}

Expansion newton_minimise(const Descent *descent, Position start) {
    enum { MAX_STEPS = 200 };
    const double shortest = 1e-7;
    const double longest = 4;
    const double safe_unseen = 0.02;

    Expansion best = {.position = start};
    descent->expand(descent->context, &best);
    double radius = 1;
    for (int steps = 0; steps < MAX_STEPS && radius > shortest; steps++) {
        Step step = plan(descent, &best, radius);
        double expected = expected_gain(&best, descent->count, &step.target);
        if (!(fabs(expected) > descent->tolerance)) {
            if (step.length < safe_unseen && expected > 0) {
                best.position = step.target;
                best.value -= expected;
            }
            break;
        }
        Expansion next = {.position = step.target};
        descent->expand(descent->context, &next);
        double gain = best.value - next.value;
        if (!(gain > fabs(expected) / 4)) {
            radius = step.length / 3;
        } else if (gain > expected * 3 / 4) {
            radius = fmin(fmax(radius, 2 * step.length), longest);
        }
        if (gain > 0) {
            best = next;
        }
        if (descent->hopeless && descent->hopeless(descent->context, &best)) {
            break;
        }
    }
    return best;
}
