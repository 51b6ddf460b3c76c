#include "qlearn/results.h"

#include "base/buffer.h"
#include "base/memory.h"
#include "learn/choice/posterior.h"
#include "table/results.h"

static Cell flags_of(const ChoiceModel *model, const FitEstimate *estimate) {
    if (!estimate->fitted) {
        return cell_label("too_few_trials");
    }
    OWNED_BY(buffer_free) Buffer flags = {0};
    bool rate_in_doubt = false;
    for (Parameter p = 0; p < PARAMETER_COUNT; p++) {
        const char *name =
            model->rule == RULE_ONE_RATE && p == ALPHA_POS ? "alpha" : parameter_name(p);
        double value = estimate->fit.parameters.of[p];
        if (model->fitted[p] && (value == model->ranges[p].from || value == model->ranges[p].to)) {
            buffer_printf(&flags, " %s_at_bound", name);
        }
        if (model->fitted[p] && !interval_determines(estimate->intervals.of[p], model, p)) {
            buffer_printf(&flags, " %s_undetermined", name);
            rate_in_doubt |= p == ALPHA_POS || p == ALPHA_NEG;
        }
    }
    if (rate_in_doubt && model->rule == RULE_TWO_RATE) {
        buffer_add_text(&flags, " bias_undetermined");
    }
    return flags.size > 0 ? cell_label(buffer_text(&flags) + 1) : CELL_MISSING;
}

static void put_parameters(ResultRow *row, const Specification *specification,
                           const FitEstimate *estimate) {
    for (Parameter p = 0; p < PARAMETER_COUNT; p++) {
        if (specification->reported[p]) {
            result_put(row, parameter_name(p), estimate->fit.parameters.of[p]);
        }
        if (specification->reported[p] && p == ALPHA_NEG) {
            result_put(row, "bias", parameters_bias(&estimate->fit.parameters));
        }
    }
}

static void put_intervals(ResultRow *row, const Specification *specification,
                          const FitEstimate *estimate) {
    for (Parameter p = 0; p < PARAMETER_COUNT; p++) {
        if (specification->reported[p]) {
            result_put_interval(row, parameter_name(p), estimate->intervals.of[p]);
        }
        if (specification->reported[p] && p == ALPHA_NEG) {
            result_put_interval(row, "bias", estimate->intervals.bias);
        }
    }
}

static void put_scores(ResultRow *row, const ChoiceSettings *settings, const ChoiceModel *model,
                       const FitEstimate *estimate) {
    double trials = (double)estimate->scored_count;
    double parameters = (double)model_fitted(model, NULL);
    double nll = estimate->fit.nll;
    result_put(row, "nll", nll);
    result_put(row, "nlpp", estimate->fit.nlpp);
    result_put(row, "aic", 2 * nll + 2 * parameters);
    result_put(row, "bic", 2 * nll + parameters * log(fmax(trials, 1)));
    result_put(row, "log_evidence", estimate->log_evidence);
    result_put(row, "nll_chance", trials * log((double)model->arm_count));
    if (settings->folds > 0) {
        result_put(row, "nll_held_out", estimate->nll_held_out);
    }
}

static void put_fit(ResultRow *row, const ChoiceSettings *settings,
                    const Specification *specification, const FitEstimate *estimate) {
    bool windowed = settings->stages > 0 || settings->running;
    /* Where one of these two is constant, it gives way to a --by column of its name. */
    if (windowed || !result_groups_by(row, "stage")) {
        result_put(row, "stage", estimate->stage > 0 ? (double)estimate->stage : NAN);
    }
    result_put(row, "n", (double)estimate->scored_count);
    put_parameters(row, specification, estimate);
    put_scores(row, settings, &specification->model, estimate);
    if (settings->correct) {
        result_put(row, "accuracy", estimate->accuracy);
    }
    if (windowed) {
        result_put(row, "first_trial", (double)estimate->window.first + 1);
        result_put(row, "last_trial", (double)estimate->window.end);
    }
    put_intervals(row, specification, estimate);
    if (!result_groups_by(row, "model")) {
        result_put(row, "model", cell_label(specification->name));
    }
    result_put(row, "flags", flags_of(&specification->model, estimate));
}

bool fits_declare(Table *fits, const Subjects *subjects, const Table *trials,
                  const Specification *specification, Error *err) {
    ResultRow row = results_heading(fits, &subjects->episodes.groups, trials);
    put_fit(&row, subjects->settings, specification, &(FitEstimate){0});
    return results_check(&row, err);
}

void fits_add_row(Table *fits, const Subjects *subjects, size_t subject,
                  const Specification *specification, const FitEstimate *estimate) {
    ResultRow row = results_add_row(fits, &subjects->episodes.groups, subject);
    put_fit(&row, subjects->settings, specification, estimate);
}

static void put_drift(ResultRow *row, const DriftEstimate *estimate) {
    result_put(row, "slope", estimate->slope);
    result_put(row, "p", estimate->test.p);
    result_put(row, "p_naive", estimate->p_naive);
    result_put(row, "bias_first", estimate->test.bias_first);
    result_put(row, "bias_last", estimate->test.bias_last);
    result_put(row, "statistic", estimate->test.statistic);
    result_put(row, "resamples", (double)estimate->test.resamples);
    result_put(row, "status", cell_label(estimate->status));
}

bool drift_declare(Table *drift, const Subjects *subjects, const Table *trials, Error *err) {
    ResultRow row = results_heading(drift, &subjects->episodes.groups, trials);
    put_drift(&row, &(DriftEstimate){.status = ""});
    return results_check(&row, err);
}

void drift_add_row(Table *drift, const Subjects *subjects, size_t subject,
                   const DriftEstimate *estimate) {
    ResultRow row = results_add_row(drift, &subjects->episodes.groups, subject);
    put_drift(&row, estimate);
}

Table priors_table(const ChoiceModel *model) {
    Table table = {0};
    table_add_columns(&table, "parameter,family,a,b", NULL);
    for (Parameter p = 0; p < PARAMETER_COUNT; p++) {
        Prior prior = model->priors[p];
        if (model->fitted[p] && prior.family != PRIOR_FLAT) {
            Cell family = cell_label(prior_family_name(prior.family));
            table_add_row(&table,
                          (Cell[]){cell_label(parameter_name(p)), family, prior.a, prior.b});
        }
    }
    return table;
}
