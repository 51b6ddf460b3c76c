#include "qlearn/fit/newton.h"

#include "stats/cholesky.h"

#include <math.h>
#include <string.h>

/* A step from an expansion. Pinned variables go to a wall of the box and stay there. */
typedef struct {
    Coordinates target;
    bool pinned[MAX_VARIABLES];
    double length; /* the largest move, before any is cut short by a wall */
} NewtonStep;

/* Moves the unpinned variables to the minimum of the quadratic, with `damping` added to its
 * diagonal. False if it has none. */
static bool aim(const Expansion *from, size_t count, double damping, NewtonStep *step) {
    double system[MAX_VARIABLES * MAX_VARIABLES];
    double move[MAX_VARIABLES];
    for (size_t i = 0; i < count; i++) {
        move[i] = step->pinned[i] ? 0 : -from->gradient[i];
        for (size_t j = 0; j < count; j++) {
            bool coupled = !step->pinned[i] && !step->pinned[j];
            system[i * count + j] = coupled ? from->hessian[i * count + j] : 0;
            if (!step->pinned[i] && step->pinned[j]) {
                move[i] -=
                    from->hessian[i * count + j] * (step->target.at[j] - from->position.at[j]);
            }
        }
        system[i * count + i] += step->pinned[i] ? 1 : damping;
    }
    if (!cholesky_factor(system, count)) {
        return false;
    }
    cholesky_solve(system, count, move);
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
static void aim_within(const Expansion *from, size_t count, double radius, NewtonStep *step) {
    double slope = 1e-12;
    for (size_t i = 0; i < count; i++) {
        slope += step->pinned[i] ? 0 : fabs(from->gradient[i]);
    }
    double damping = 0;
    while (isfinite(damping) && !(aim(from, count, damping, step) && step->length <= radius)) {
        damping = damping == 0 ? slope / radius / 256 : 3 * damping;
    }
}

/* Pins the variable that is first to leave the box on the way to the target, if any is. */
static bool pin_first_to_leave(const Descent *descent, const Expansion *from, NewtonStep *step) {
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

static NewtonStep plan(const Descent *descent, const Expansion *from, double radius) {
    NewtonStep step = {.target = from->position};
    for (size_t i = 0; i < descent->count; i++) {
        double wall = from->gradient[i] > 0 ? descent->box[i].from : descent->box[i].to;
        step.pinned[i] = from->position.at[i] == wall;
    }
    do {
        aim_within(from, descent->count, radius, &step);
    } while (pin_first_to_leave(descent, from, &step));
    return step;
}

static double expected_gain(const Expansion *from, size_t count, const Coordinates *target) {
    double gain = 0;
    for (size_t i = 0; i < count; i++) {
        double slope = from->gradient[i];
        for (size_t j = 0; j < count; j++) {
            slope += from->hessian[i * count + j] * (target->at[j] - from->position.at[j]) / 2;
        }
        gain -= slope * (target->at[i] - from->position.at[i]);
    }
    return gain;
}

static void copy_expansion(Expansion *to, const Expansion *from, size_t count) {
    memcpy(to, from, offsetof(Expansion, hessian) + count * count * sizeof(double));
}

void newton_minimise(const Descent *descent, Expansion *best) {
    enum { MAX_STEPS = 200 };
    const double shortest = 1e-7;
    const double longest = 4;

    descent->expand(descent->context, best);
    double radius = 1;
    for (int steps = 0; steps < MAX_STEPS && radius > shortest && isfinite(best->value); steps++) {
        NewtonStep step = plan(descent, best, radius);
        double expected = expected_gain(best, descent->count, &step.target);
        if (!(fabs(expected) > descent->tolerance)) {
            if (step.length < descent->safe_unseen && expected > 0) {
                best->position = step.target;
                best->value -= expected;
            }
            break;
        }
        Expansion next;
        next.position = step.target;
        descent->expand(descent->context, &next);
        double gain = best->value - next.value;
        if (!(gain > fabs(expected) / 4)) {
            radius = step.length / 3;
        } else if (gain > expected * 3 / 4) {
            radius = fmin(fmax(radius, 2 * step.length), longest);
        }
        if (gain > 0) {
            copy_expansion(best, &next, descent->count);
        }
        if (descent->hopeless && descent->hopeless(descent->context, best)) {
            break;
        }
    }
}
