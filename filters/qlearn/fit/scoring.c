#include "qlearn/fit/scoring.h"

#define FIRST_RADIUS 2.0
#define GREATEST_RADIUS 3.0
#define DAMPING 0.15 /* times the steepest slope over the radius */

static size_t triangle(size_t i) {
    return i * (i + 1) / 2;
}

void scoring_start(Scoring *scoring, size_t lane, const Coordinates *position) {
    for (size_t i = 0; i < scoring->objective->count; i++) {
        scoring->here.positions[i].at[lane] = scoring->next.positions[i].at[lane] = position->at[i];
        scoring->here.gradient[i].at[lane] = 0;
    }
    for (size_t k = 0; k < triangle(scoring->objective->count); k++) {
        scoring->here.curvature[k].at[lane] = 0;
    }
    scoring->here.cost.at[lane] = INFINITY;
    scoring->held_axis.at[lane] = -1;
    scoring->radius.at[lane] = FIRST_RADIUS;
    scoring->length.at[lane] = scoring->gain.at[lane] = 0;
}

VECTOR_INLINE void keep(Lanes *here, Lanes *next, size_t count, size_t v, Longs is_better) {
    for (size_t i = 0; i < count; i++) {
        VECTOR(here[i], v) = doubles_select(is_better, VECTOR(next[i], v), VECTOR(here[i], v));
    }
}

VECTOR_INLINE void judge_step(Scoring *scoring, size_t v) {
    const size_t count = scoring->objective->count;
    Probe *here = &scoring->here;
    Probe *next = &scoring->next;
    const Longs is_first = VECTOR(here->cost, v) == INFINITY;
    const Doubles gain = VECTOR(here->cost, v) - VECTOR(next->cost, v);
    const Doubles length = VECTOR(scoring->length, v);
    const Doubles wider = doubles_max(VECTOR(scoring->radius, v),
                                      doubles_min(2 * length, doubles_of(GREATEST_RADIUS)));
    VECTOR(scoring->radius, v) =
        doubles_select(is_first | (gain > VECTOR(scoring->gain, v) / 4), wider, 0.4 * length);
    const Longs is_better = is_first | (gain > 0);
    keep(&here->cost, &next->cost, 1, v, is_better);
    keep(here->positions, next->positions, count, v, is_better);
    keep(here->gradient, next->gradient, count, v, is_better);
    keep(here->curvature, next->curvature, triangle(count), v, is_better);
}

/* Solves four symmetric systems side by side by elimination, which no library does. `system` has
 * their lower triangles, and is spoilt. */
VECTOR_INLINE void solve(Doubles *system, size_t count, Doubles *x) {
    for (size_t k = count; k-- > 0;) {
        Doubles *pivot_row = system + triangle(k);
        pivot_row[k] = 1 / doubles_max(pivot_row[k], doubles_of(1e-12));
        for (size_t i = 0; i < k; i++) {
            const Doubles factor = pivot_row[i] * pivot_row[k];
            for (size_t j = 0; j <= i; j++) {
                system[triangle(i) + j] -= factor * pivot_row[j];
            }
            x[i] -= factor * x[k];
        }
    }
    for (size_t k = 0; k < count; k++) {
        for (size_t j = 0; j < k; j++) {
            x[k] -= system[triangle(k) + j] * x[j];
        }
        x[k] *= system[triangle(k) + k];
    }
}

/* Damping in proportion to the slope keeps far steps modest, and vanishes at a minimum. A variable
 * that is pressed against a wall is held there. */
VECTOR_INLINE void find_direction(Scoring *scoring, size_t v, Doubles *step) {
    const Objective *objective = scoring->objective;
    Probe *here = &scoring->here;
    Doubles system[MAX_CURVATURES];
    Longs is_held[MAX_VARIABLES];
    Doubles steepest = {0};
    for (size_t i = 0; i < objective->count; i++) {
        const Doubles position = VECTOR(here->positions[i], v);
        const Doubles slope = VECTOR(here->gradient[i], v);
        is_held[i] = (VECTOR(scoring->held_axis, v) == (double)i) |
                     ((position <= objective->axes[i].box.from) & (slope > 0)) |
                     ((position >= objective->axes[i].box.to) & (slope < 0));
        step[i] = doubles_select(is_held[i], doubles_of(0), -slope);
        steepest = doubles_max(steepest, doubles_magnitude(step[i]));
    }
    const Doubles damping = 1e-6 + DAMPING * steepest / VECTOR(scoring->radius, v);
    for (size_t i = 0, k = 0; i < objective->count; i++) {
        for (size_t j = 0; j <= i; j++, k++) {
            system[k] = doubles_select(is_held[i] | is_held[j], doubles_of(0),
                                       VECTOR(here->curvature[k], v));
        }
        system[k - 1] += damping;
    }
    solve(system, objective->count, step);
}

VECTOR_INLINE void plan_step(Scoring *scoring, size_t v) {
    const Objective *objective = scoring->objective;
    Probe *here = &scoring->here;
    Doubles step[MAX_VARIABLES];
    find_direction(scoring, v, step);
    Doubles length = doubles_of(1e-12);
    Doubles fall = {0};
    for (size_t i = 0; i < objective->count; i++) {
        length = doubles_max(length, doubles_magnitude(step[i]));
        fall -= step[i] * VECTOR(here->gradient[i], v);
    }
    const Doubles share = doubles_min(VECTOR(scoring->radius, v) / length, doubles_of(1));
    for (size_t i = 0; i < objective->count; i++) {
        const Interval box = objective->axes[i].box;
        const Doubles target = VECTOR(here->positions[i], v) + share * step[i];
        VECTOR(scoring->next.positions[i], v) =
            doubles_min(doubles_max(target, doubles_of(box.from)), doubles_of(box.to));
    }
    VECTOR(scoring->length, v) = share * length;
    VECTOR(scoring->gain, v) = fall * share * (1 - share / 2);
}

VECTORISED void scoring_step(Scoring *scoring) {
    objective_probe(scoring->objective, KERNEL_INFORMATION | KERNEL_ROUGH, LANES, &scoring->next);
    for (size_t v = 0; v < VECTORS; v++) {
        judge_step(scoring, v);
        plan_step(scoring, v);
    }
}
