#include "learn/choice/objective.h"

#include <math.h>

_Static_assert((int)PARAMETER_COUNT <= (int)MAX_VARIABLES, "every parameter may be fitted");

Objective objective_of(Likelihood *likelihood, ObjectiveKind kind) {
    const ChoiceModel *model = likelihood->learner.model;
    Objective objective = {
        .likelihood = likelihood, .kind = kind, .tolerance = kind == OBJECTIVE_NLPP ? 1e-7 : 1e-4};
    objective.count = model_fitted(model, objective.parameters);
    for (size_t i = 0; i < objective.count; i++) {
        Parameter p = objective.parameters[i];
        objective.axes[i] =
            kind == OBJECTIVE_NLPP ? axis_for_search(model, p) : axis_for_posterior(model, p);
        objective.penalties[i] = penalty_of(model->priors[p], model->ranges[p]);
    }
    return objective;
}

Position objective_position(const Objective *objective, const Parameters *parameters) {
    Position position = {0};
    for (size_t i = 0; i < objective->count; i++) {
        double value = parameters->of[objective->parameters[i]];
        position.at[i] = axis_position(&objective->axes[i], value);
    }
    return position;
}

Parameters objective_parameters(const Objective *objective, const Position *position) {
    const ChoiceModel *model = objective->likelihood->learner.model;
    Parameters parameters = model->fixed;
    for (size_t i = 0; i < objective->count; i++) {
        parameters.of[objective->parameters[i]] = axis_value(&objective->axes[i], position->at[i]);
    }
    return model_tie(model, parameters);
}

double objective_penalty(const Objective *objective, const Parameters *parameters) {
    double sum = 0;
    for (size_t i = 0; i < objective->count; i++) {
        sum += penalty_at(&objective->penalties[i], parameters->of[objective->parameters[i]]);
    }
    return sum;
}

/* Derivatives come from differences between points that share one pass over the trials, so a
 * learning rule needs no derivative of its own. The stencil has the centre, and for each pair of
 * axes j <= i a step along i plus a step along j, and a single step along each. */
enum { MAX_STENCIL = (MAX_VARIABLES + 1) * (MAX_VARIABLES + 2) / 2 };

typedef struct {
    double step[MAX_VARIABLES];         /* signed, to point into the box */
    double values[MAX_VARIABLES][3];    /* after 0, 1 and 2 steps */
    double penalties[MAX_VARIABLES][3]; /* likewise */
} Stencil;

/* Axes count from 1 here, with 0 for no step, and j <= i. */
static size_t stencil_point(size_t i, size_t j) {
    return i * (i + 1) / 2 + j;
}

static void stencil_place(Stencil *stencil, const Objective *objective, const Position *centre) {
    const double step = 1e-4; /* balances rounding against truncation in second differences */
    for (size_t i = 0; i < objective->count; i++) {
        const SearchAxis *axis = &objective->axes[i];
        stencil->step[i] = centre->at[i] + 2 * step < axis->box.to ? step : -step;
        for (int steps = 0; steps < 3; steps++) {
            double position = centre->at[i] + steps * stencil->step[i];
            double value = axis_value(axis, position);
            stencil->values[i][steps] = value;
            stencil->penalties[i][steps] = penalty_at(&objective->penalties[i], value);
            if (objective->kind == OBJECTIVE_POSTERIOR) {
                stencil->penalties[i][steps] -= axis_log_stretch(axis, position);
            }
        }
    }
}

static void stencil_evaluate(const Stencil *stencil, const Objective *objective, double *nll) {
    Likelihood *likelihood = objective->likelihood;
    Lanes *lanes = likelihood->learner.parameters;
    const Parameters *fixed = &likelihood->learner.model->fixed;
    size_t waiting = 0;
    for (size_t i = 0; i <= objective->count; i++) {
        for (size_t j = 0; j <= i; j++) {
            for (Parameter p = 0; p < PARAMETER_COUNT; p++) {
                lanes[p].at[waiting] = fixed->of[p];
            }
            for (size_t k = 0; k < objective->count; k++) {
                int steps = (k + 1 == i) + (k + 1 == j);
                lanes[objective->parameters[k]].at[waiting] = stencil->values[k][steps];
            }
            if (++waiting == likelihood->point_limit || j == objective->count) {
                likelihood_evaluate(likelihood, waiting, nll);
                nll += waiting;
                waiting = 0;
            }
        }
    }
}

typedef struct {
    const Objective *objective;
    const Expansion *known;
    size_t known_count;
} Search;

static void expand(void *context, Expansion *expansion) {
    const Objective *objective = ((const Search *)context)->objective;
    Stencil stencil;
    double nll[MAX_STENCIL] = {0};
    stencil_place(&stencil, objective, &expansion->position);
    stencil_evaluate(&stencil, objective, nll);

    expansion->value = nll[0];
    for (size_t i = 0; i < objective->count; i++) {
        const double *penalty = stencil.penalties[i];
        double step = stencil.step[i];
        double once = nll[stencil_point(i + 1, 0)] - nll[0];
        for (size_t j = 0; j < i; j++) {
            double across = nll[stencil_point(i + 1, j + 1)] - nll[stencil_point(j + 1, 0)] - once;
            expansion->hessian.at[i][j] = across / (step * stencil.step[j]);
            expansion->hessian.at[j][i] = expansion->hessian.at[i][j];
        }
        once += penalty[1] - penalty[0];
        double twice = nll[stencil_point(i + 1, i + 1)] - nll[0] + (penalty[2] - penalty[0]);
        expansion->value += penalty[0];
        expansion->gradient[i] = (4 * once - twice) / (2 * step);
        expansion->hessian.at[i][i] = (twice - 2 * once) / (step * step);
    }
}

static bool joins_known(void *context, const Expansion *expansion) {
    const Search *search = context;
    const double near = 0.2;
    for (size_t k = 0; k < search->known_count; k++) {
        bool joins = expansion->value >= search->known[k].value;
        for (size_t i = 0; joins && i < search->objective->count; i++) {
            joins = fabs(expansion->position.at[i] - search->known[k].position.at[i]) < near;
        }
        if (joins) {
            return true;
        }
    }
    return false;
}

Expansion objective_minimise(const Objective *objective, Position start, const Expansion *known,
                             size_t known_count) {
    Search search = {objective, known, known_count};
    Descent descent = {.count = objective->count,
                       .expand = expand,
                       .hopeless = joins_known,
                       .context = &search,
                       .tolerance = objective->tolerance};
    for (size_t i = 0; i < objective->count; i++) {
        descent.box[i] = objective->axes[i].box;
    }
    return newton_minimise(&descent, start);
}
