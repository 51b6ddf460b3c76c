#include "qlearn/marginal/marginal.h"

#include "base/memory.h"
#include "model/lanes.h"
#include "qlearn/marginal/nodes.h"
#include "qlearn/marginal/round.h"
#include "stats/cholesky.h"

void mixture_free(Mixture *mixture) {
    for (size_t c = 0; mixture && c < mixture->count; c++) {
        component_free(&mixture->components[c]);
    }
    free(mixture);
}

Integrator integrator_of(const Model *model) {
    return (Integrator){nodes_new(size_max(model->parameter_count, 1))};
}

void integrator_free(Integrator *integrator) {
    free(integrator->nodes);
}

/* A t variable's variance is twice its scale's square, hence the halving. */
static void add_broad_component(Integral *integral) {
    const size_t size = integral->size;
    double centre[MAX_TRAITS];
    double covariance[MAX_TRAITS * MAX_TRAITS];
    for (size_t i = 0; i < size; i++) {
        const IntegrationScale *scale = &integral->scales[i];
        centre[i] = scale_point(scale, scale->ordinary).place;
        for (size_t j = 0; j <= i; j++) {
            covariance[i * size + j] = i == j ? scale_prior_variance(scale) / 2 : 0;
        }
    }
    integral->mixture->components[integral->mixture->count++] =
        component_new(size, centre, covariance);
}

/* Its precision is Fisher's information at the peak, plus the prior's. */
static void add_peak_component(Integral *integral, Parameters peak) {
    const Model *model = integral->sequence->model;
    const size_t size = integral->size;
    double centre[MAX_TRAITS];
    Doubles slopes[MAX_TRAITS];
    for (size_t k = 0; k < size; k++) {
        const IntegrationScale *scale = &integral->scales[k];
        double *value = &peak.of[integral->fitted[k]];
        const double position = real_line_inside(&scale->line, *value);
        const ScalePoint point = scale_point(scale, position);
        *value = real_line_values(&scale->line, doubles_of(position), &slopes[k])[0];
        centre[k] = point.place;
        slopes[k] *= point.stretch;
    }
    Lanes results[MAX_RESULTS];
    sequence_evaluate_at(integral->sequence, KERNEL_INFORMATION | KERNEL_ROUGH, &peak, results);
    double matrix[MAX_TRAITS * MAX_TRAITS];
    for (size_t i = 0; i < size; i++) {
        for (size_t j = 0; j <= i; j++) {
            size_t index = information_index(model, integral->fitted[i], integral->fitted[j]);
            matrix[i * size + j] = results[index].at[0] * slopes[i][0] * slopes[j][0];
        }
        matrix[i * size + i] += 1 / scale_prior_variance(&integral->scales[i]);
    }
    if (cholesky_factor(matrix, size)) {
        cholesky_invert(matrix, size);
    } else {
        matrix[0] = 0;
    }
    integral->mixture->components[integral->mixture->count++] = component_new(size, centre, matrix);
}

static size_t power_of_two_near(double wanted) {
    size_t count = POINTS;
    while (count < NODE_COUNT && (double)count * M_SQRT2 < wanted) {
        count *= 2;
    }
    return count;
}

/* Adapts the components, and shares about `planned` points among them by their weights. */
static void plan_round(Mixture *mixture, double planned, bool split) {
    const double negligible = 1e-4;
    Component *components = mixture->components;
    size_t kept = MAIN;
    size_t heaviest = kept;
    for (size_t c = kept; c < mixture->count; c++) {
        double share = component_weight(&components[c]) / mixture->latest.weight;
        if (share < negligible && c > MAIN) {
            component_free(&components[c]);
            continue;
        }
        component_adapt(&components[c]);
        components[c].point_count = power_of_two_near(planned * share);
        components[kept] = components[c];
        heaviest =
            components[kept].point_count > components[heaviest].point_count ? kept : heaviest;
        kept++;
    }
    mixture->count = kept;
    double stray = component_weight(&components[BROAD]) / mixture->latest.weight;
    components[BROAD].point_count = power_of_two_near(planned * fmax(stray, 0.1));
    if (split && kept < MAX_COMPONENTS) {
        size_t count = size_max(components[heaviest].point_count / 2, POINTS);
        components[mixture->count++] = component_split(&components[heaviest]);
        components[heaviest].point_count = components[kept].point_count = count;
    }
}

/* That of the logarithm of a round's value, with room to spare. Even points do better than random
 * ones, and the more so with many points in few dimensions. */
static double variance_of(const Round *round, size_t dimensions) {
    const double if_random =
        fmax(1 / round->effective - 1 / round->point_count, 0.1 / round->point_count);
    const double ease = 3 / (double)size_max(dimensions, 3);
    return if_random / 2 * pow(round->point_count / 16, -ease * ease / 2);
}

/* A first round, which only places the mixture. Returns about how many points it took. */
static double start_mixture(Integral *integral, const ModelFit *fit) {
    const double negligible = 8; /* in nlpp, over the best */
    Mixture *mixture = integral->mixture;
    add_broad_component(integral);
    add_peak_component(integral, fit->parameters);
    for (size_t i = 0; i < fit->other_count; i++) {
        if (fit->other_nlpps[i] < fit->nlpp + negligible) {
            add_peak_component(integral, fit->others[i]);
        }
    }
    const double planned = 16 * (double)integral->size;
    for (size_t c = 0; c < mixture->count; c++) {
        mixture->components[c].point_count = power_of_two_near(c == MAIN ? planned : planned * 0.7);
    }
    run_round(integral);
    return planned;
}

/* Rounds grow from `planned` points, and are averaged with weights that go as their precision. */
static double integrate(Integral *integral, double planned) {
    enum { MOST_ROUNDS = 20 };
    const double tolerance = 0.016; /* a standard error */
    const double growth = 1.8;
    const double poor_fit = 0.3; /* effective points over all points */
    const Round *round = &integral->mixture->latest;
    double log_sum = -INFINITY;
    double precision = 0;
    for (size_t number = 1; number < MOST_ROUNDS; number++) {
        const double former_fit = round->effective / round->point_count;
        planned = fmin(growth * planned, 2 * NODE_COUNT);
        plan_round(integral->mixture, planned, number > 1 && former_fit < poor_fit);
        run_round(integral);
        if (round->effective > 0) {
            const double variance = variance_of(round, integral->size);
            const double log_term = round->log_unit + log(round->weight / variance);
            log_sum = fmax(log_sum, log_term) + log1p(exp(-fabs(log_sum - log_term)));
            precision += 1 / variance;
        }
        /* A fit that worsens shows that the round has come upon mass which the others missed. */
        if (precision * tolerance * tolerance >= 1 &&
            round->effective / round->point_count > 0.7 * former_fit) {
            break;
        }
    }
    return integral->reference + log_sum - log(precision);
}

double log_marginal_likelihood(const Integrator *integrator, const Sequence *sequence,
                               const ModelFit *fit, Mixture **mixture) {
    const Model *model = sequence->model;
    Integral integral; /* too large to clear for every fit */
    integral.sequence = sequence;
    integral.nodes = integrator->nodes;
    integral.size = model_fitted(model, integral.fitted);
    integral.reference = -fit->nll;
    integral.draw_count = 0;
    if (integral.size == 0 || !isfinite(fit->nll)) {
        return -fit->nll;
    }
    double log_constant = 0;
    for (size_t k = 0; k < integral.size; k++) {
        const Parameter *parameter = &model->parameters[integral.fitted[k]];
        if (parameter->prior.family == PRIOR_FLAT) {
            return NAN;
        }
        integral.scales[k] = scale_of(real_line_of(parameter->range, parameter->prior));
        log_constant += integral.scales[k].log_constant;
    }
    for (size_t i = 0; i < model->parameter_count * VALUE_SETS; i++) {
        integral.values[i / VALUE_SETS][i % VALUE_SETS] =
            lanes_of(fit->parameters.of[i / VALUE_SETS]);
    }
    /* Subjects start at different nodes, so that their errors cancel in a sum. */
    integral.next_node = (size_t)fmod(fabs(fit->nll) * 1e5, NODE_COUNT);
    if (mixture && *mixture) { /* one round of about this size should then be enough */
        integral.mixture = *mixture;
        return log_constant + integrate(&integral, 32 * (double)(integral.size * integral.size));
    }
    integral.mixture = NEW(Mixture, 1);
    const double log_integral = integrate(&integral, start_mixture(&integral, fit));
    if (mixture) {
        *mixture = integral.mixture;
    } else {
        mixture_free(integral.mixture);
    }
    return log_constant + log_integral;
}
