#include "simulate/draws.h"

#include "base/memory.h"
#include "model/covariate.h"
#include "simulate/player.h"

#include <gsl/gsl_randist.h>

static const double *finite_column(const Table *table, const char *name, Error *err) {
    size_t column;
    if (!table_find(table, name, &column, err)) {
        return NULL;
    }
    const Cell *cells = table->columns[column].cells;
    for (size_t row = 0; row < table->row_count; row++) {
        if (!isfinite(cells[row])) {
            error_set(err, ERROR_DATA, "row %zu: %s is not a number", row + 1, name);
            return NULL;
        }
    }
    return cells;
}

static bool is_constant(const Table *table, const char *name, double *value) {
    *value = table_cell_or(table, name, 0, CELL_MISSING);
    for (size_t row = 1; row < table->row_count; row++) {
        if (table_cell_or(table, name, row, CELL_MISSING) != *value) {
            return false;
        }
    }
    return isfinite(*value);
}

static bool read_centres(PopulationDraws *draws, const Table *table, Error *err) {
    const Traits *traits = &draws->traits;
    draws->centres = NEW(double, (draws->count * traits->count));
    for (size_t row = 0; row < draws->count; row++) {
        Parameters parameters;
        Doubles point[MAX_TRAITS];
        if (!parameters_from_row(draws->model, table, row, &parameters, err)) {
            return false;
        }
        for (size_t k = 0; k < traits->count; k++) {
            double value = parameters.of[traits->parameters[k]];
            point[k] = doubles_of(real_line_position(&traits->lines[k], value));
        }
        traits_from_positions(traits, point);
        for (size_t k = 0; k < traits->count; k++) {
            draws->centres[row * traits->count + k] = point[k][0];
        }
    }
    return true;
}

/* `term` is COLUMN=LABEL for a difference, and for a slope COLUMN, which is measured from `origin`.
 */
static bool read_covariates(DrawnEffect *effect, const char *term, const double *origin,
                            const Subjects *subjects, const Table *trials, Error *err) {
    const char *label = origin ? NULL : strchr(term, '=');
    size_t column;
    if (!table_find(trials, label ? intern_bytes(term, (size_t)(label - term)) : term, &column,
                    err)) {
        return FAIL_WITHIN(err, "the task");
    }
    effect->covariates = NEW(double, subjects->count);
    for (size_t s = 0; s < subjects->count; s++) {
        Cell cell;
        if (!subject_covariate(subjects, s, trials, column, &cell, err)) {
            return false;
        }
        if (!label && cell_is_label(cell)) {
            return FAIL(err, "the task has '%s' in column '%s', which needs numbers",
                        cell_name(cell), term);
        }
        effect->covariates[s] =
            label ? strcmp(cell_name(cell), label + 1) == 0 : cell - (origin ? *origin : 0);
    }
    return true;
}

static bool read_effects(PopulationDraws *draws, const Table *table, const Subjects *subjects,
                         const Table *trials, Error *err) {
    draws->effects = NEW(DrawnEffect, table->column_count);
    for (size_t c = 0, origin; c < table->column_count; c++) {
        const char *name = table->columns[c].name;
        const char *colon = strchr(name, ':');
        if (!colon || (strrchr(name, ':') != colon && strcmp(strrchr(name, ':'), ":origin") == 0)) {
            continue;
        }
        DrawnEffect *effect = &draws->effects[draws->effect_count++];
        bool is_slope = table_has_exactly(table, intern_format("%s:origin", name), &origin);
        effect->coefficients = finite_column(table, name, err);
        if (!effect->coefficients ||
            !traits_direction(&draws->traits, draws->model,
                              intern_bytes(name, (size_t)(colon - name)), effect->direction, err) ||
            !read_covariates(effect, colon + 1, is_slope ? table->columns[origin].cells : NULL,
                             subjects, trials, err)) {
            return false;
        }
    }
    return true;
}

bool population_draws_read(PopulationDraws *draws, const Table *table, const Subjects *subjects,
                           const Table *trials, Error *err) {
    const Model *model = draws->model = subjects->model;
    draws->count = table->row_count;
    draws->traits = traits_of(model, table_has_exactly(table, LOGIT_MEAN "_spread", NULL));
    for (size_t k = 0; k < draws->traits.count; k++) {
        const char *name = intern_format("%s_spread", traits_name(&draws->traits, model, k));
        const char *parameter = model->parameters[draws->traits.parameters[k]].name;
        if (!table_has(table, name, NULL) && is_constant(table, parameter, &draws->held[k])) {
            continue;
        }
        draws->spreads[k] = finite_column(table, name, err);
        if (!draws->spreads[k]) {
            return false;
        }
    }
    return read_centres(draws, table, err) && read_effects(draws, table, subjects, trials, err);
}

void population_draws_free(PopulationDraws *draws) {
    for (size_t e = 0; e < draws->effect_count; e++) {
        free(draws->effects[e].covariates);
    }
    free(draws->effects);
    free(draws->centres);
}

Parameters population_draws_subject(const PopulationDraws *draws, size_t draw, size_t subject,
                                    gsl_rng *rng) {
    double point[MAX_TRAITS];
    for (size_t k = 0; k < draws->traits.count; k++) {
        double spread = draws->spreads[k] ? draws->spreads[k][draw] : 0;
        point[k] = draws->centres[draw * draws->traits.count + k] + spread * gsl_ran_ugaussian(rng);
        for (size_t e = 0; e < draws->effect_count; e++) {
            const DrawnEffect *effect = &draws->effects[e];
            point[k] +=
                effect->coefficients[draw] * effect->covariates[subject] * effect->direction[k];
        }
    }
    Parameters parameters = traits_parameters(&draws->traits, draws->model, point);
    for (size_t k = 0; k < draws->traits.count; k++) {
        if (!draws->spreads[k]) {
            parameters.of[draws->traits.parameters[k]] = draws->held[k];
        }
    }
    return parameters;
}
