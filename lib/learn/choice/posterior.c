#include "learn/choice/posterior.h"

#include "learn/choice/objective.h"

#include <math.h>

/* An estimate on or near a bound is infinitely far from the peak on these scales. */
static Position away_from_bounds(const Objective *objective, Parameters start) {
    const ChoiceModel *model = objective->likelihood->learner.model;
    start.of[BETA] = fmax(start.of[BETA], 0.05 / model->reward_scale);
    Position position = objective_position(objective, &start);
    for (size_t i = 0; i < objective->count; i++) {
        if (parameter_kind(objective->parameters[i]) == KIND_SHARE) {
            position.at[i] = clamp(position.at[i], (Interval){-7, 2.5});
        }
    }
    return position;
}

Posterior posterior_near(Likelihood *likelihood, const Parameters *start) {
    const ChoiceModel *model = likelihood->learner.model;
    Objective objective = objective_of(likelihood, OBJECTIVE_POSTERIOR);
    Expansion peak = objective_minimise(&objective, away_from_bounds(&objective, *start), NULL, 0);
    Posterior posterior = {.centre = objective_parameters(&objective, &peak.position),
                           .log_evidence = NAN};
    Square covariance;
    double log_determinant;
    posterior.found = square_invert(&peak.hessian, objective.count, &covariance, &log_determinant);
    if (!posterior.found) {
        return posterior;
    }
    bool proper = true;
    for (size_t i = 0; i < objective.count; i++) {
        posterior.spread.of[objective.parameters[i]] = sqrt(covariance.at[i][i]);
        proper &= model->priors[objective.parameters[i]].family != PRIOR_FLAT;
    }
    if (model->fitted[ALPHA_POS] && model->fitted[ALPHA_NEG]) {
        posterior.rate_correlation =
            covariance.at[0][1] / sqrt(covariance.at[0][0] * covariance.at[1][1]);
    }
    if (proper) {
        double volume = (double)objective.count * log(2 * M_PI) - log_determinant;
        posterior.log_evidence = volume / 2 - peak.value;
    }
    return posterior;
}

/* The value that lies `z` SDs from the centre. */
static double quantile(const Posterior *posterior, const ChoiceModel *model, Parameter parameter,
                       double z) {
    double centre = posterior->centre.of[parameter];
    if (posterior->spread.of[parameter] == 0) {
        return centre;
    }
    SearchAxis axis = axis_for_posterior(model, parameter);
    return axis_value(&axis, axis_position(&axis, centre) + z * posterior->spread.of[parameter]);
}

/* Goes round the rates' 95% ellipse, on which a smooth function of two normal variables, such as
 * the bias, reaches its own 95% limits to first order. */
void posterior_extend(const Posterior *posterior, const ChoiceModel *model, Extremes *extremes) {
    enum { DIRECTIONS = 16 };
    double lag = acos(clamp(posterior->rate_correlation, (Interval){-1, 1}));
    Parameters point = posterior->centre;
    for (int i = 0; i < DIRECTIONS; i++) {
        double angle = 2 * M_PI * i / DIRECTIONS;
        point.of[ALPHA_POS] = quantile(posterior, model, ALPHA_POS, Z_95 * cos(angle));
        point.of[ALPHA_NEG] = quantile(posterior, model, ALPHA_NEG, Z_95 * cos(angle + lag));
        for (Parameter p = BETA; i % (DIRECTIONS / 2) == 0 && p < PARAMETER_COUNT; p++) {
            point.of[p] = quantile(posterior, model, p, Z_95 * cos(angle));
        }
        point = model_tie(model, point);
        extremes_add(extremes, &point);
    }
}

bool interval_determines(Interval interval, const ChoiceModel *model, Parameter parameter) {
    Interval range = model->ranges[parameter];
    switch (parameter_kind(parameter)) {
    case KIND_SHARE:
        return interval.to - interval.from < 0.7 * (range.to - range.from);
    case KIND_GAIN:
        return interval.to < 15 * interval.from;
    default:
        return interval.to - interval.from < 5;
    }
}

void posterior_moments(const Posterior *posterior, const ChoiceModel *model, Parameter parameter,
                       double *mean, double *mean_square) {
    /* The trapezium rule, which for a normal weight is exact to many places at this spacing. */
    *mean = 0;
    *mean_square = 0;
    for (int z = -6; z <= 6; z++) {
        double weight = exp(-z * z / 2.0) / sqrt(2 * M_PI);
        double value = quantile(posterior, model, parameter, z);
        *mean += weight * value;
        *mean_square += weight * value * value;
    }
}
