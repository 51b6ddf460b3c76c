#include "qlearn/fit/objective.h"

_Static_assert((int)MAX_PARAMETERS <= (int)MAX_VARIABLES, "every parameter may be fitted");

Objective objective_of(const Sequence *sequence, ObjectiveKind kind) {
    const Model *model = sequence->model;
    Objective objective = {sequence, kind, model_fixed(model)};
    objective.count = model_fitted(model, objective.parameters);
    for (size_t i = 0; i < objective.count; i++) {
        const Parameter *parameter = &model->parameters[objective.parameters[i]];
        objective.axes[i] =
            kind == OBJECTIVE_NLPP ? axis_for_search(parameter) : axis_for_posterior(parameter);
        objective.penalties[i] = penalty_of(parameter->prior, parameter->range);
    }
    return objective;
}

void objective_hold(Objective *objective, size_t axis, double value) {
    objective->fixed.of[objective->parameters[axis]] = value;
    objective->count--;
    for (size_t i = axis; i < objective->count; i++) {
        objective->parameters[i] = objective->parameters[i + 1];
        objective->axes[i] = objective->axes[i + 1];
        objective->penalties[i] = objective->penalties[i + 1];
    }
}

Coordinates objective_position(const Objective *objective, const Parameters *parameters) {
    Coordinates position = {0};
    for (size_t i = 0; i < objective->count; i++) {
        position.at[i] =
            axis_position(&objective->axes[i], parameters->of[objective->parameters[i]]);
    }
    return position;
}

Parameters objective_parameters(const Objective *objective, const Coordinates *position) {
    Parameters parameters = objective->fixed;
    for (size_t i = 0; i < objective->count; i++) {
        parameters.of[objective->parameters[i]] = axis_value(&objective->axes[i], position->at[i]);
    }
    return parameters;
}

double objective_penalty(const Objective *objective, const Parameters *parameters) {
    double sum = 0;
    for (size_t i = 0; i < objective->count; i++) {
        sum += penalty_at(&objective->penalties[i], parameters->of[objective->parameters[i]]);
    }
    return sum;
}

/* One axis at four positions. */
typedef struct {
    Doubles value;
    Doubles stretch; /* d value / d position */
    Doubles cost;    /* of the prior, and so are these, by position */
    Doubles slope;
    Doubles curvature;
} AxisTerms;

VECTOR_INLINE AxisTerms place_on_axis(const SearchAxis *axis, Doubles position,
                                      bool with_jacobian) {
    Doubles shape = position;
    Doubles rest = doubles_of(1); /* 1 - shape, for a share */
    AxisTerms terms = {.stretch = doubles_of(axis->span)};
    if (axis->kind != KIND_OFFSET) {
        shape = doubles_exp(position);
        if (axis->kind == KIND_SHARE) {
            rest = 1 / (1 + shape);
            shape *= rest;
        }
        terms.stretch *= shape * rest;
    }
    if (with_jacobian) {
        terms.cost = -doubles_log(terms.stretch);
        terms.curvature = 2 * rest * (1 - rest);
        terms.slope = (axis->kind != KIND_OFFSET) * (1 - 2 * rest);
    }
    terms.value = doubles_select(position <= axis->box.from, doubles_of(axis->ends.from),
                                 axis->origin + axis->span * shape);
    terms.value = doubles_select(position >= axis->box.to, doubles_of(axis->ends.to), terms.value);
    return terms;
}

/* Adds -weight log(distance), where the distance grows with the value at the rate `sign`. */
VECTOR_INLINE void add_barrier(AxisTerms *terms, double weight, Doubles distance, double sign) {
    if (weight > 0) {
        const Doubles rate = sign * terms->stretch / distance;
        terms->cost -= weight * doubles_log(distance);
        terms->slope -= weight * rate;
        terms->curvature += weight * rate * rate;
    }
}

VECTOR_INLINE void add_prior(AxisTerms *terms, const Penalty *penalty) {
    const Doubles offset = terms->value - penalty->centre;
    terms->cost += penalty->constant + penalty->linear * terms->value +
                   penalty->quadratic * offset * offset / 2;
    terms->slope += (penalty->linear + penalty->quadratic * offset) * terms->stretch;
    terms->curvature += penalty->quadratic * terms->stretch * terms->stretch;
    add_barrier(terms, penalty->low, terms->value - penalty->support.from, 1);
    add_barrier(terms, penalty->high, penalty->support.to - terms->value, -1);
}

/* Adds the likelihood's part to four lanes of the probe. */
VECTOR_INLINE void gather(const Objective *objective, unsigned kind, const AxisTerms *terms,
                          Lanes *results, size_t v, Probe *probe) {
    const Model *model = objective->sequence->model;
    Doubles cost = -VECTOR(results[0], v);
    for (size_t i = 0, k = 0; i < objective->count; i++) {
        const size_t p = objective->parameters[i];
        cost += terms[i].cost;
        if (kind & (KERNEL_GRADIENT | KERNEL_INFORMATION)) {
            const Doubles slope = terms[i].slope - VECTOR(results[1 + p], v) * terms[i].stretch;
            VECTOR(probe->gradient[i], v) = slope;
            cost += 0 * slope; /* a point without a gradient is of no use */
        }
        for (size_t j = 0; kind & KERNEL_INFORMATION && j <= i; j++, k++) {
            const size_t index = information_index(model, p, objective->parameters[j]);
            VECTOR(probe->curvature[k], v) =
                VECTOR(results[index], v) * terms[i].stretch * terms[j].stretch +
                (j == i ? terms[i].curvature : doubles_of(0));
        }
    }
    VECTOR(probe->cost, v) =
        doubles_select(doubles_magnitude(cost) < INFINITY, cost, doubles_of(INFINITY));
}

VECTORISED void objective_probe(const Objective *objective, unsigned kind, size_t count,
                                Probe *probe) {
    const size_t vector_count = vectors_for(count);
    AxisTerms terms[VECTORS][MAX_VARIABLES];
    Lanes values[MAX_PARAMETERS];
    Lanes results[MAX_RESULTS];
    for (size_t p = 0; p < objective->sequence->model->parameter_count; p++) {
        for (size_t v = 0; v < VECTORS; v++) {
            VECTOR(values[p], v) = doubles_of(objective->fixed.of[p]);
        }
    }
    for (size_t i = 0; i < objective->count; i++) {
        for (size_t v = 0; v < vector_count; v++) {
            terms[v][i] = place_on_axis(&objective->axes[i], VECTOR(probe->positions[i], v),
                                        objective->kind == OBJECTIVE_POSTERIOR);
            add_prior(&terms[v][i], &objective->penalties[i]);
            VECTOR(values[objective->parameters[i]], v) = terms[v][i].value;
        }
    }
    sequence_evaluate(objective->sequence, kind, values, count, results);
    for (size_t v = 0; v < vector_count; v++) {
        gather(objective, kind, terms[v], results, v, probe);
    }
}

bool objective_joins(const Objective *objective, const Coordinates *position, double cost,
                     const Visit *minima, size_t count) {
    const double near = 0.25;
    for (size_t k = 0; k < count; k++) {
        bool joins = cost >= minima[k].cost;
        for (size_t i = 0; joins && i < objective->count; i++) {
            joins = fabs(position->at[i] - minima[k].position.at[i]) < near;
        }
        if (joins) {
            return true;
        }
    }
    return false;
}

typedef struct {
    const Objective *objective;
    const Visit *known;
    size_t known_count;
} Refinement;

/* The Hessian comes from the gradients at a step along each axis, which share a pass over the
 * trials with the centre, in lane 0. This does the rows from `first` on that fit the other lanes.
 */
static void expand_rows(const Objective *objective, size_t first, Expansion *expansion) {
    const double length = 1e-6;
    const size_t count = objective->count;
    const size_t row_count = size_min(count - first, LANES - 1);
    double steps[LANES];
    Probe probe;
    for (size_t i = 0; i < count; i++) {
        probe.positions[i] = lanes_of(expansion->position.at[i]);
    }
    for (size_t r = 0; r < row_count; r++) {
        double *position = &probe.positions[first + r].at[1 + r];
        steps[r] = *position + length < objective->axes[first + r].box.to ? length : -length;
        *position += steps[r];
    }
    objective_probe(objective, KERNEL_GRADIENT, 1 + row_count, &probe);
    expansion->value = probe.cost.at[0];
    for (size_t i = 0; i < count; i++) {
        const double *gradients = probe.gradient[i].at;
        expansion->gradient[i] = gradients[0];
        for (size_t r = 0; r < row_count; r++) {
            const double change = (gradients[1 + r] - gradients[0]) / steps[r];
            expansion->hessian[(first + r) * count + i] = isfinite(change) ? change : 0;
        }
    }
}

static void expand(void *context, Expansion *expansion) {
    const Objective *objective = ((const Refinement *)context)->objective;
    const size_t count = objective->count;
    for (size_t first = 0; first == 0 || first < count; first += LANES - 1) {
        expand_rows(objective, first, expansion);
    }
    double *hessian = expansion->hessian;
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < i; j++) {
            hessian[i * count + j] = (hessian[i * count + j] + hessian[j * count + i]) / 2;
            hessian[j * count + i] = hessian[i * count + j];
        }
    }
}

static bool joins_known(void *context, const Expansion *expansion) {
    const Refinement *refinement = context;
    return objective_joins(refinement->objective, &expansion->position, expansion->value,
                           refinement->known, refinement->known_count);
}

void objective_minimise(const Objective *objective, Expansion *expansion, const Visit *known,
                        size_t known_count) {
    const bool is_reported = objective->kind == OBJECTIVE_NLPP; /* a peak only places intervals */
    Refinement refinement = {objective, known, known_count};
    Descent descent = {.count = objective->count,
                       .expand = expand,
                       .hopeless = joins_known,
                       .context = &refinement,
                       .tolerance = is_reported ? 1e-6 : 5e-3,
                       .safe_unseen = is_reported ? 0.02 : 0.2};
    for (size_t i = 0; i < objective->count; i++) {
        descent.box[i] = objective->axes[i].box;
    }
    newton_minimise(&descent, expansion);
}
