/* What a fit minimises, as a function of positions on the fitted parameters' axes. */
#pragma once

#include "learn/choice/axis.h"
#include "learn/choice/likelihood.h"
#include "learn/choice/newton.h"

typedef enum {
    OBJECTIVE_NLPP,     /* nll less the log priors */
    OBJECTIVE_POSTERIOR /* the same as a density of positions, so with the Jacobian */
} ObjectiveKind;

typedef struct {
    Likelihood *likelihood;
    ObjectiveKind kind;
    double tolerance; /* of a descent */
    size_t count;
    Parameter parameters[MAX_VARIABLES];
    SearchAxis axes[MAX_VARIABLES];
    Penalty penalties[MAX_VARIABLES];
} Objective;

Objective objective_of(Likelihood *likelihood, ObjectiveKind kind);

Position objective_position(const Objective *objective, const Parameters *parameters);
Parameters objective_parameters(const Objective *objective, const Position *position);
/* Minus the log prior of the fitted parameters. */
double objective_penalty(const Objective *objective, const Parameters *parameters);

/* Descends from `start`, giving up where it joins the way to one of the `known` minima. */
Expansion objective_minimise(const Objective *objective, Position start, const Expansion *known,
                             size_t known_count);
