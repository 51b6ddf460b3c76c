#include "qlearn/marginal/marginal.h"

#include "base/memory.h"
#include "qlearn/marginal/component.h"
#include "qlearn/marginal/nodes.h"
#include "qlearn/marginal/scale.h"
#include "stats/cholesky.h"

enum { MAX_PEAKS = 3, MAX_COMPONENTS = 8 };
enum { BROAD }; /* the component that covers the prior, and is never adapted */

typedef struct {
    const Sequence *sequence;
    const double *nodes;
    size_t next_node;
    Traits traits;
    Lanes parameters[MAX_PARAMETERS];
    double reference; /* a log likelihood, by which the weights are kept in range */
    size_t count;
    Component components[MAX_COMPONENTS];
    Doubles squares; /* the sum of the round's squared weights */
} Integral;

static void integral_free(Integral *integral) {
    for (size_t c = 0; c < integral->count; c++) {
        component_free(&integral->components[c]);
    }
}

Integrator integrator_of(const Model *model) {
    return (Integrator){nodes_new(size_max(model->parameter_count, 1))};
}

void integrator_free(Integrator *integrator) {
    free(integrator->nodes);
}

/* Roughly, on the scale of integration. */
static double prior_variance(const RealLine *line) {
    const double stretch = scale_point(line, real_line_inside(line, NAN)).stretch;
    return real_line_prior_variance(line) / (stretch * stretch);
}

/* A t variable's variance is twice its scale's square, hence the halving. */
static void add_broad_component(Integral *integral) {
    size_t size = integral->traits.count;
    double centre[MAX_TRAITS];
    double covariance[MAX_TRAITS * MAX_TRAITS];
    for (size_t i = 0; i < size; i++) {
        const RealLine *line = &integral->traits.lines[i];
        centre[i] = scale_point(line, real_line_inside(line, NAN)).place;
        for (size_t j = 0; j <= i; j++) {
            covariance[i * size + j] = i == j ? prior_variance(line) / 2 : 0;
        }
    }
    integral->components[integral->count++] = component_new(size, centre, covariance);
}

/* Its precision is Fisher's information at the peak, plus the prior's. */
static void add_peak_component(Integral *integral, const Parameters *peak) {
    const Model *model = integral->sequence->model;
    const Traits *traits = &integral->traits;
    size_t size = traits->count;
    double centre[MAX_TRAITS];
    Doubles slopes[MAX_TRAITS];
    for (size_t k = 0; k < size; k++) {
        const RealLine *line = &traits->lines[k];
        const double position = real_line_inside(line, peak->of[traits->parameters[k]]);
        const ScalePoint point = scale_point(line, position);
        integral->parameters[traits->parameters[k]].at[0] =
            real_line_values(line, doubles_of(position), &slopes[k])[0];
        centre[k] = point.place;
        slopes[k] *= point.stretch;
    }
    OWNED Lanes *results =
        memory_aligned(information_index(model, model->parameter_count, 0), sizeof(Lanes));
    sequence_evaluate(integral->sequence, KERNEL_INFORMATION | KERNEL_ROUGH, integral->parameters,
                      1, results);
    integral->reference = fmax(integral->reference, results[0].at[0]);
    double matrix[MAX_TRAITS * MAX_TRAITS];
    for (size_t i = 0; i < size; i++) {
        for (size_t j = 0; j <= i; j++) {
            size_t index = information_index(model, traits->parameters[i], traits->parameters[j]);
            matrix[i * size + j] = results[index].at[0] * slopes[i][0] * slopes[j][0];
        }
        matrix[i * size + i] += 1 / prior_variance(&traits->lines[i]);
    }
    if (cholesky_factor(matrix, size)) {
        cholesky_invert(matrix, size);
    } else {
        matrix[0] = 0;
    }
    integral->components[integral->count++] = component_new(size, centre, matrix);
}

/* Weighs points by the posterior over the mixture, and shares them among its components. */
VECTOR_INLINE void weigh(Integral *integral, const Vectors *points, const Doubles *log_posteriors) {
    Vectors x[MAX_COMPONENTS][MAX_TRAITS];
    Doubles mixture[VECTORS] = {0};
    Doubles parts[MAX_COMPONENTS][VECTORS];
    for (size_t c = 0; c < integral->count; c++) {
        component_density(&integral->components[c], points, x[c], parts[c]);
        EACH_VECTOR(v) {
            mixture[v] += parts[c][v];
        }
    }
    Doubles scales[VECTORS]; /* the posterior over the square of the mixture */
    EACH_VECTOR(v) {
        const Doubles reciprocal = 1 / mixture[v];
        Doubles weight = doubles_exp(doubles_min(log_posteriors[v], doubles_of(300))) * reciprocal;
        weight = doubles_select(log_posteriors[v] > -600, weight, doubles_of(0));
        integral->squares += weight * weight;
        scales[v] = weight * reciprocal;
    }
    add_products(integral->components[BROAD].sums, scales, parts[BROAD]);
    for (size_t c = BROAD + 1; c < integral->count; c++) {
        EACH_VECTOR(v) {
            parts[c][v] *= scales[v];
        }
        component_gather(&integral->components[c], x[c], parts[c]);
    }
}

VECTORISED static void take_lanes(Integral *integral, const Component *source, size_t first_node) {
    const Traits *traits = &integral->traits;
    Vectors x[MAX_TRAITS];
    for (size_t k = 0; k < traits->count; k++) {
        EACH_VECTOR(v) {
            x[k].of[v] = ((const Doubles *)(integral->nodes + k * NODE_COUNT + first_node))[v];
        }
    }
    Vectors points[MAX_TRAITS];
    component_place(source, x, points);
    Doubles log_posteriors[VECTORS] = {0};
    for (size_t k = 0; k < traits->count; k++) {
        scale_values(&traits->lines[k], points[k].of,
                     &VECTOR(integral->parameters[traits->parameters[k]], 0), log_posteriors);
    }
    Lanes result;
    sequence_evaluate(integral->sequence, KERNEL_VALUE | KERNEL_ROUGH, integral->parameters, LANES,
                      &result);
    EACH_VECTOR(v) {
        log_posteriors[v] += VECTOR(result, v) - integral->reference;
    }
    weigh(integral, points, log_posteriors);
}

typedef struct {
    double value;
    double effective; /* the number of equal weights that would give its variance */
    double point_count;
} Round;

static Round run_round(Integral *integral) {
    Round round = {0};
    integral->squares = doubles_of(0);
    for (size_t c = 0; c < integral->count; c++) {
        component_clear(&integral->components[c]);
    }
    for (size_t c = 0; c < integral->count; c++) {
        size_t count = integral->components[c].point_count;
        size_t first = divide_up(integral->next_node, count) * count;
        for (size_t i = 0; i < count; i += LANES) {
            take_lanes(integral, &integral->components[c], (first + i) % NODE_COUNT);
        }
        integral->next_node = first + count;
        round.point_count += (double)count;
    }
    for (size_t c = 0; c < integral->count; c++) {
        round.value += component_weight(&integral->components[c]);
    }
    round.effective = round.value * round.value / doubles_sum(integral->squares);
    return round;
}

static size_t power_of_two_near(double wanted) {
    size_t count = LANES;
    while (count < NODE_COUNT && (double)count * M_SQRT2 < wanted) {
        count *= 2;
    }
    return count;
}

/* Adapts the components, and shares about `planned` points among them by their weights. */
static void plan_round(Integral *integral, const Round *last, double planned, bool split) {
    const double negligible = 1e-4;
    Component *components = integral->components;
    size_t kept = BROAD + 1;
    size_t heaviest = kept;
    for (size_t c = kept; c < integral->count; c++) {
        double share = component_weight(&components[c]) / last->value;
        if (share < negligible && c > BROAD + 1) {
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
    integral->count = kept;
    double stray = component_weight(&components[BROAD]) / last->value;
    components[BROAD].point_count = power_of_two_near(planned * fmax(stray, 0.1));
    if (split && kept < MAX_COMPONENTS) {
        size_t count = size_max(components[heaviest].point_count / 2, LANES);
        components[integral->count++] = component_split(&components[heaviest]);
        components[heaviest].point_count = components[kept].point_count = count;
    }
}

/* That of the logarithm of a round's value, with room to spare. Even points do better than random
 * ones, and the more so with many points in few dimensions. */
static double variance_of(const Round *round, size_t dimensions) {
    const double if_random =
        fmax(1 / round->effective - 1 / round->point_count, 0.1 / round->point_count);
    const double ease = 3 / (double)size_max(dimensions, 3);
    return if_random / 2 * pow(round->point_count / LANES, -ease * ease / 2);
}

/* Rounds are averaged with weights that go as their precision. The first only places the mixture.
 */
static double integrate(Integral *integral) {
    enum { MOST_ROUNDS = 20 };
    const double tolerance = 0.017; /* a standard error */
    const double growth = 1.8;
    const double poor_fit = 0.3; /* effective points over all points */
    double planned = 16 * (double)integral->traits.count;
    for (size_t c = 0; c < integral->count; c++) {
        integral->components[c].point_count =
            power_of_two_near(c == BROAD + 1 ? planned : planned * 0.7);
    }
    Round round = run_round(integral);
    double sum = 0;
    double precision = 0;
    for (size_t number = 1; number < MOST_ROUNDS && precision * tolerance * tolerance < 1;
         number++) {
        planned = fmin(growth * planned, 2 * NODE_COUNT);
        plan_round(integral, &round, planned,
                   number > 1 && round.effective < poor_fit * round.point_count);
        round = run_round(integral);
        if (round.effective > 0) {
            const double variance = variance_of(&round, integral->traits.count);
            sum += round.value / variance;
            precision += 1 / variance;
        }
    }
    return integral->reference + log(sum / precision);
}

double log_marginal_likelihood(const Integrator *integrator, const Sequence *sequence,
                               const Parameters *peaks, size_t peak_count) {
    const Model *model = sequence->model;
    if (model_fitted(model, NULL) == 0) {
        return sequence_log_likelihood(sequence, peaks);
    }
    OWNED_BY(integral_free) Integral integral;
    integral.sequence = sequence;
    integral.nodes = integrator->nodes;
    integral.traits = traits_of(model, false);
    integral.reference = -INFINITY;
    integral.count = 0;
    for (size_t p = 0; p < model->parameter_count; p++) {
        for (size_t lane = 0; lane < LANES; lane++) {
            integral.parameters[p].at[lane] = peaks->of[p];
        }
        if (model->parameters[p].fitted && model->parameters[p].prior.family == PRIOR_FLAT) {
            return NAN;
        }
    }
    add_broad_component(&integral);
    for (size_t i = 0; i < size_min(peak_count, MAX_PEAKS); i++) {
        add_peak_component(&integral, &peaks[i]);
    }
    if (!isfinite(integral.reference)) {
        return NAN;
    }
    /* Subjects start at different nodes, so that their errors cancel in a sum. */
    integral.next_node = (size_t)fmod(fabs(integral.reference) * 1e5, NODE_COUNT);
    return integrate(&integral);
}
