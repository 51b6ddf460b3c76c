#include "qlearn/results.h"

#include "base/buffer.h"
#include "base/memory.h"
#include "qlearn/fit/posterior.h"
#include "table/results.h"

/* A derived value is undetermined when any parameter in it is. */
static Cell flags_of(const Model *model, const FitEstimate *estimate) {
    if (!estimate->fitted) {
        return cell_label("too_few_trials");
    }
    OWNED_BY(buffer_free) Buffer flags = {0};
    uint32_t in_doubt = 0;
    for (size_t q = 0; q < model->quantity_count; q++) {
        const Quantity *quantity = &model->quantities[q];
        const Parameter *parameter =
            quantity->is_derived ? NULL : &model->parameters[quantity->parameter];
        if (!parameter || !parameter->fitted) {
            continue;
        }
        const double value = estimate->values[q];
        if (value == parameter->range.from || value == parameter->range.to) {
            buffer_printf(&flags, " %s_at_bound", quantity->name);
        }
        if (!interval_determines(estimate->intervals[q], parameter)) {
            buffer_printf(&flags, " %s_undetermined", quantity->name);
            in_doubt |= quantity->depends_on;
        }
    }
    for (size_t q = 0; q < model->quantity_count; q++) {
        const Quantity *quantity = &model->quantities[q];
        if (quantity->parameter == NO_INDEX && quantity->depends_on & in_doubt) {
            buffer_printf(&flags, " %s_undetermined", quantity->name);
        }
    }
    return flags.size > 0 ? cell_label(buffer_text(&flags) + 1) : CELL_MISSING;
}

static void put_scores(ResultRow *row, const Study *study, const FitEstimate *estimate) {
    const double trials = (double)estimate->scored_count;
    const double parameters = (double)model_fitted(study->model, NULL);
    result_put(row, "nll", estimate->nll);
    result_put(row, "nlpp", estimate->nlpp);
    result_put(row, "aic", 2 * estimate->nll + 2 * parameters);
    result_put(row, "bic", 2 * estimate->nll + parameters * log(fmax(trials, 1)));
    result_put(row, "log_evidence", estimate->log_evidence);
    result_put(row, "nll_chance", estimate->nll_chance);
    if (study->settings->folds > 0) {
        result_put(row, "nll_held_out", estimate->nll_held_out);
    }
}

static void put_fit(ResultRow *row, const Study *study, const FitEstimate *estimate) {
    const QlearnSettings *settings = study->settings;
    const Model *model = study->model;
    const bool windowed = settings->stages > 0 || settings->running;
    /* Where one of these two is constant, it gives way to a --by column of its name. */
    if (windowed || !result_groups_by(row, "stage")) {
        result_put(row, "stage", estimate->stage > 0 ? (double)estimate->stage : NAN);
    }
    result_put(row, "n", (double)estimate->scored_count);
    for (size_t q = 0; q < model->quantity_count; q++) {
        result_put(row, model->quantities[q].name, cell_of_field(estimate->values[q]));
    }
    if (!isnan(settings_first_value(settings))) {
        result_put(row, "q0", settings_first_value(settings));
    }
    put_scores(row, study, estimate);
    if (settings->correct) {
        result_put(row, "accuracy", estimate->accuracy);
    }
    if (windowed) {
        result_put(row, "first_trial", (double)estimate->window.first + 1);
        result_put(row, "last_trial", (double)estimate->window.end);
    }
    for (size_t q = 0; q < model->quantity_count; q++) {
        const Interval interval = estimate->intervals[q];
        result_put_interval(row, model->quantities[q].name,
                            (Interval){cell_of_field(interval.from), cell_of_field(interval.to)});
    }
    if (!result_groups_by(row, "model")) {
        result_put(row, "model", cell_label(model->name));
    }
    result_put(row, "flags", flags_of(model, estimate));
}

bool fits_declare(Table *fits, const Study *study, const Table *trials, Error *err) {
    ResultRow row = results_heading(fits, &study->subjects.episodes.groups, trials);
    put_fit(&row, study, &(FitEstimate){0});
    if (row.clash && !result_groups_by(&row, row.clash)) {
        return FAIL_USAGE(err, "%s: '%s' is the name of another result; rename it in the model",
                          study->model->name, row.clash);
    }
    return results_check(&row, err);
}

void fits_add_row(Table *fits, const Study *study, size_t subject, const FitEstimate *estimate) {
    ResultRow row = results_add_row(fits, &study->subjects.episodes.groups, subject);
    put_fit(&row, study, estimate);
}

static void put_drift(ResultRow *row, const DriftEstimate *estimate) {
    result_put(row, "slope", estimate->slope);
    result_put(row, "p", estimate->test.p);
    result_put(row, "p_naive", estimate->p_naive);
    result_put(row, "z", cell_of_number(estimate->test.z));
    result_put(row, "bias_first", cell_of_number(estimate->test.bias_first));
    result_put(row, "bias_last", cell_of_number(estimate->test.bias_last));
    result_put(row, "statistic", cell_of_number(estimate->test.statistic));
    result_put(row, "resamples", (double)estimate->test.resamples);
    result_put(row, "status", cell_label(estimate->status));
}

bool drift_declare(Table *drift, const Study *study, const Table *trials, Error *err) {
    ResultRow row = results_heading(drift, &study->subjects.episodes.groups, trials);
    put_drift(&row, &(DriftEstimate){.status = ""});
    return results_check(&row, err);
}

void drift_add_row(Table *drift, const Study *study, size_t subject,
                   const DriftEstimate *estimate) {
    ResultRow row = results_add_row(drift, &study->subjects.episodes.groups, subject);
    put_drift(&row, estimate);
}
