/* What a fit minimises, as a function of positions on the fitted parameters' axes. */
#pragma once

#include "base/simd_math.h"
#include "model/lanes.h"
#include "model/likelihood.h"
#include "qlearn/fit/axis.h"
#include "qlearn/fit/newton.h"

typedef enum {
    OBJECTIVE_NLPP,     /* nll less the log priors */
    OBJECTIVE_POSTERIOR /* the same as a density of positions, so with the Jacobian */
} ObjectiveKind;

typedef struct {
    const Sequence *sequence;
    ObjectiveKind kind;
    Parameters fixed; /* the values of the parameters that have no axis */
    size_t count;
    size_t parameters[MAX_VARIABLES];
    SearchAxis axes[MAX_VARIABLES];
    Penalty penalties[MAX_VARIABLES];
} Objective;

Objective objective_of(const Sequence *sequence, ObjectiveKind kind);

static inline const Parameter *objective_parameter(const Objective *objective, size_t axis) {
    return &objective->sequence->model->parameters[objective->parameters[axis]];
}

/* Takes an axis away, and fixes its parameter. */
void objective_hold(Objective *objective, size_t axis, double value);

Coordinates objective_position(const Objective *objective, const Parameters *parameters);
Parameters objective_parameters(const Objective *objective, const Coordinates *position);
/* Minus the log prior of the fitted parameters. */
double objective_penalty(const Objective *objective, const Parameters *parameters);

enum { MAX_CURVATURES = MAX_VARIABLES * (MAX_VARIABLES + 1) / 2 };

/* The objective at a position in each lane. */
typedef struct {
    Lanes positions[MAX_VARIABLES];
    Lanes cost; /* infinite where the model breaks down */
    Lanes gradient[MAX_VARIABLES];
    /* Fisher's stand-in for the Hessian, which is never negative: its lower triangle, by row. */
    Lanes curvature[MAX_CURVATURES];
} Probe;

/* Fills in as much as the kind of kernel gives, from the positions in the first `count` lanes. The
 * other lanes must hold positions too. */
void objective_probe(const Objective *objective, unsigned kind, size_t count, Probe *probe);

/* A point, and what it costs. */
typedef struct {
    Coordinates position;
    double cost;
} Visit;

/* Whether a point is so near one of these minima, and no lower, that it would descend to it. */
bool objective_joins(const Objective *objective, const Coordinates *position, double cost,
                     const Visit *minima, size_t count);
/* Descends from the expansion's position by Newton's method, giving up where it joins the way to
 * one of the `known` minima. */
void objective_minimise(const Objective *objective, Expansion *expansion, const Visit *known,
                        size_t known_count);
