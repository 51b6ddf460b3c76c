#include "simulate/player.h"

#include "base/memory.h"
#include "model/real_line.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_randist.h>

/* qlearn names a model as in two-rate+stickiness+q0. */
static bool read_name(const Table *fitted, Names *parts, Error *err) {
    Cell name = fitted->row_count > 0 ? table_cell_or(fitted, "model", 0, CELL_MISSING) : NAN;
    for (size_t row = 1; row < fitted->row_count; row++) {
        Cell other = table_cell_or(fitted, "model", row, CELL_MISSING);
        if (!cell_equal(name, other)) {
            return FAIL(err, "the table has both %s and %s; give those of one model",
                        cell_name(name), cell_name(other));
        }
    }
    if (!cell_is_missing(name)) {
        names_split(parts, cell_name(name), '+');
    }
    return true;
}

bool player_load(Player *player, const ModelSettings *settings, const Table *fitted, Error *err) {
    OWNED_BY(names_free) Names parts = {0};
    OWNED_BY(names_free) Names with = {0};
    if (!read_name(fitted, &parts, err)) {
        return false;
    }
    ModelSettings chosen = *settings;
    names_add_all(&with, &settings->recipe.with);
    for (size_t i = 1; i < parts.count; i++) {
        if (strcmp(parts.items[i], "q0") != 0) {
            names_add(&with, parts.items[i]);
        }
    }
    chosen.recipe.with = with;
    if (table_has(fitted, "q0", NULL)) {
        chosen.recipe.q0 = "fit";
    }
    if (parts.count > 0 && !settings->model_given) {
        OWNED_BY(names_free) Names shipped = {0};
        names_split(&shipped, shipped_model_names(), ',');
        chosen.recipe.model = parts.items[0];
        if (!names_find(&shipped, parts.items[0], NULL)) {
            return FAIL(err,
                        "'%s' is not one of peck's models; give its file to simulate task --model",
                        parts.items[0]);
        }
    }
    return model_settings_load(&chosen, &player->text, err);
}

void player_free(Player *player) {
    model_free(player->model);
    model_text_free(&player->text);
}

/* Those that a range may cut short are drawn by inverting what is left of their distribution. */
static double draw_parameter(const Parameter *parameter, gsl_rng *rng) {
    Interval range = parameter->range;
    Prior prior = parameter->prior;
    double width = range.to - range.from;
    switch (prior.family) {
    case PRIOR_BETA:
        return range.from + width * gsl_ran_beta(rng, prior.a, prior.b);
    case PRIOR_GAMMA: {
        double excess = gsl_ran_gamma(rng, prior.a, prior.b);
        if (excess > width) {
            double share = gsl_rng_uniform_pos(rng) * gsl_cdf_gamma_P(width, prior.a, prior.b);
            excess = gsl_cdf_gamma_Pinv(share, prior.a, prior.b);
        }
        return range.from + excess;
    }
    case PRIOR_NORMAL: {
        double least = erfc((prior.a - range.from) / prior.b * M_SQRT1_2) / 2;
        double most = erfc((prior.a - range.to) / prior.b * M_SQRT1_2) / 2;
        double share = least + (most - least) * gsl_rng_uniform_pos(rng);
        return clamp(prior.a + gsl_cdf_gaussian_Pinv(share, prior.b), range);
    }
    default:
        return gsl_ran_flat(rng, range.from, range.to);
    }
}

Parameters parameters_from_priors(const Model *model, gsl_rng *rng) {
    Parameters parameters = model_fixed(model);
    for (size_t p = 0; p < model->parameter_count; p++) {
        if (model->parameters[p].fitted) {
            parameters.of[p] = draw_parameter(&model->parameters[p], rng);
        }
    }
    return parameters;
}

bool priors_can_be_drawn(const Model *model, Error *err) {
    for (size_t p = 0; p < model->parameter_count; p++) {
        const Parameter *parameter = &model->parameters[p];
        if (parameter->fitted && !real_line_of(parameter->range, parameter->prior).proper) {
            return FAIL_USAGE(err, "%s cannot be drawn from its prior; give its value with --fix",
                              parameter->name);
        }
    }
    return true;
}

bool parameters_from_row(const Model *model, const Table *table, size_t row, Parameters *parameters,
                         Error *err) {
    *parameters = model_fixed(model);
    for (size_t p = 0, column; p < model->parameter_count; p++) {
        const Parameter *parameter = &model->parameters[p];
        if (!parameter->fitted) {
            continue;
        }
        if (!table_find(table, parameter->name, &column, err)) {
            return false;
        }
        double value = parameters->of[p] = table->columns[column].cells[row];
        if (!(isfinite(value) && value >= parameter->limits.from &&
              value <= parameter->limits.to)) {
            return FAIL(err, "row %zu: %s is missing or out of range", row + 1, parameter->name);
        }
    }
    return true;
}
