#include "qlearn/fit/posterior.h"

#include "base/memory.h"
#include "qlearn/fit/fit.h"
#include "stats/cholesky.h"

/* An estimate on or near a bound is infinitely far from the peak on these scales. */
static Coordinates away_from_bounds(const Objective *objective, const Parameters *start) {
    static const Interval moderate[] = {[KIND_SHARE] = {-7, 2.5},
                                        [KIND_GAIN] = {-3, INFINITY},
                                        [KIND_OFFSET] = {-INFINITY, INFINITY}};
    Coordinates position = objective_position(objective, start);
    for (size_t i = 0; i < objective->count; i++) {
        position.at[i] = clamp(position.at[i], moderate[objective->axes[i].kind]);
    }
    return position;
}

/* On a ridge or at a kink the Hessian may not be positive. Fisher's stand-in then does. */
static void take_information(Posterior *posterior) {
    const size_t count = posterior->objective.count;
    Probe probe;
    for (size_t i = 0; i < count; i++) {
        probe.positions[i] = lanes_of(posterior->peak.at[i]);
    }
    objective_probe(&posterior->objective, KERNEL_INFORMATION | KERNEL_ROUGH, 1, &probe);
    for (size_t i = 0, k = 0; i < count; i++) {
        for (size_t j = 0; j <= i; j++, k++) {
            posterior->covariance[i * count + j] = probe.curvature[k].at[0];
        }
    }
}

void posterior_near(Posterior *posterior, const Sequence *sequence, const Parameters *start) {
    const Objective *objective = &posterior->objective;
    posterior->objective = objective_of(sequence, OBJECTIVE_POSTERIOR);
    const size_t count = objective->count;
    Expansion peak;
    peak.position = away_from_bounds(objective, start);
    objective_minimise(objective, &peak, NULL, 0);
    posterior->peak = peak.position;
    memcpy(posterior->covariance, peak.hessian, count * count * sizeof(double));
    posterior->found = isfinite(peak.value) && cholesky_factor(posterior->covariance, count);
    if (!posterior->found && isfinite(peak.value)) {
        take_information(posterior);
        posterior->found = cholesky_factor(posterior->covariance, count);
    }
    if (posterior->found) {
        cholesky_invert(posterior->covariance, count);
    }
}

/* The two points of the 95% ellipsoid at which the sum of weights times positions is extreme. */
static void find_extremes(const Posterior *posterior, const double *weights, Parameters points[2]) {
    const size_t count = posterior->objective.count;
    double direction[MAX_VARIABLES];
    double variance = 0;
    for (size_t i = 0; i < count; i++) {
        direction[i] = 0;
        for (size_t j = 0; j < count; j++) {
            direction[i] += posterior->covariance[i * count + j] * weights[j];
        }
        variance += weights[i] * direction[i];
    }
    const double reach = variance > 0 && variance < INFINITY ? Z_95 / sqrt(variance) : 0;
    for (size_t side = 0; side < 2; side++) {
        Coordinates position = posterior->peak;
        for (size_t i = 0; reach > 0 && i < count; i++) {
            position.at[i] += (side ? reach : -reach) * direction[i];
        }
        points[side] = objective_parameters(&posterior->objective, &position);
    }
}

/* A smooth function of normal variables reaches its own 95% limits on their ellipsoid, to first
 * order. Its slopes, taken across a whole SD either way, say where. */
void posterior_extend(const Posterior *posterior, Interval *intervals) {
    const Model *model = posterior->objective.sequence->model;
    const size_t count = posterior->objective.count;
    Parameters points[2 * MAX_QUANTITIES];
    double sds[MAX_VARIABLES] = {0};
    for (size_t i = 0; i < 2 * count; i++) {
        Coordinates position = posterior->peak;
        sds[i / 2] = sqrt(posterior->covariance[i / 2 * (count + 1)]);
        position.at[i / 2] += i % 2 ? sds[i / 2] : -sds[i / 2];
        points[i] = objective_parameters(&posterior->objective, &position);
    }
    OWNED double *values = NEW(double, 2 * count * model->quantity_count);
    model_quantities(model, points, 2 * count, values);
    for (size_t q = 0; q < model->quantity_count; q++) {
        double slopes[MAX_VARIABLES];
        for (size_t i = 0; i < count; i++) {
            const double *below = &values[2 * i * model->quantity_count + q];
            slopes[i] = (below[model->quantity_count] - *below) / sds[i];
        }
        find_extremes(posterior, slopes, &points[2 * q]);
    }
    intervals_extend(model, points, 2 * model->quantity_count, intervals);
}

bool interval_determines(Interval interval, const Parameter *parameter) {
    const Interval range = parameter->range;
    switch (parameter->kind) {
    case KIND_SHARE:
        return interval.to - interval.from < 0.7 * (range.to - range.from);
    case KIND_GAIN:
        return interval.to - range.from < 15 * (interval.from - range.from);
    default:
        return interval.to - interval.from < 5 * parameter->unit;
    }
}
