#include "qlearn/results.h"

#include "base/buffer.h"
#include "base/memory.h"
#include "learn/choice/posterior.h"

/* One description of a row both names a table's columns and fills in its cells. */
typedef struct {
    Table *table;
    const Groups *groups;
    bool declaring;
    size_t column;
    const char *clash; /* a --by column that has the name of a result */
} Row;

static Row row_of_names(Table *result, const Subjects *subjects, const Table *trials) {
    groups_start_result(&subjects->episodes.groups, trials, result);
    return (Row){.table = result, .groups = &subjects->episodes.groups, .declaring = true};
}

static Row row_of_cells(Table *result, const Subjects *subjects, size_t subject) {
    const Groups *groups = &subjects->episodes.groups;
    groups_add_result_row(groups, subject, result);
    return (Row){.table = result, .groups = groups, .column = groups->column_count};
}

static bool groups_by(const Row *row, const char *name) {
    for (size_t i = 0; i < row->groups->column_count; i++) {
        if (strcmp(row->table->columns[i].name, name) == 0) {
            return true;
        }
    }
    return false;
}

static void put_part(Row *row, const char *name, const char *suffix, Cell cell) {
    if (!row->declaring) {
        row->table->columns[row->column++].cells[row->table->row_count - 1] = cell;
        return;
    }
    name = intern_format("%s%s", name, suffix);
    row->clash = groups_by(row, name) ? name : row->clash;
    table_add_column(row->table, name, "");
}

static void put(Row *row, const char *name, Cell cell) {
    put_part(row, name, "", cell);
}

static void put_interval(Row *row, const char *name, Interval interval) {
    put_part(row, name, "_low", interval.from);
    put_part(row, name, "_high", interval.to);
}

static bool check_names(const Row *row, Error *err) {
    return !row->clash ||
           FAIL(err, "--by: '%s' is also the name of a result; copy it to another with derive",
                row->clash);
}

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

static void put_parameters(Row *row, const Specification *specification,
                           const FitEstimate *estimate) {
    for (Parameter p = 0; p < PARAMETER_COUNT; p++) {
        if (specification->reported[p]) {
            put(row, parameter_name(p), estimate->fit.parameters.of[p]);
        }
        if (specification->reported[p] && p == ALPHA_NEG) {
            put(row, "bias", parameters_bias(&estimate->fit.parameters));
        }
    }
}

static void put_intervals(Row *row, const Specification *specification,
                          const FitEstimate *estimate) {
    for (Parameter p = 0; p < PARAMETER_COUNT; p++) {
        if (specification->reported[p]) {
            put_interval(row, parameter_name(p), estimate->intervals.of[p]);
        }
        if (specification->reported[p] && p == ALPHA_NEG) {
            put_interval(row, "bias", estimate->intervals.bias);
        }
    }
}

static void put_scores(Row *row, const ChoiceSettings *settings, const ChoiceModel *model,
                       const FitEstimate *estimate) {
    double trials = (double)estimate->scored_count;
    double parameters = (double)model_fitted(model, NULL);
    double nll = estimate->fit.nll;
    put(row, "nll", nll);
    put(row, "nlpp", estimate->fit.nlpp);
    put(row, "aic", 2 * nll + 2 * parameters);
    put(row, "bic", 2 * nll + parameters * log(fmax(trials, 1)));
    put(row, "log_evidence", estimate->log_evidence);
    put(row, "nll_chance", trials * log((double)model->arm_count));
    if (settings->folds > 0) {
        put(row, "nll_held_out", estimate->nll_held_out);
    }
}

static void put_fit(Row *row, const ChoiceSettings *settings, const Specification *specification,
                    const FitEstimate *estimate) {
    bool windowed = settings->stages > 0 || settings->running;
    /* Where one of these two is constant, it gives way to a --by column of its name. */
    if (windowed || !groups_by(row, "stage")) {
        put(row, "stage", estimate->stage > 0 ? (double)estimate->stage : NAN);
    }
    put(row, "n", (double)estimate->scored_count);
    put_parameters(row, specification, estimate);
    put_scores(row, settings, &specification->model, estimate);
    if (settings->correct) {
        put(row, "accuracy", estimate->accuracy);
    }
    if (windowed) {
        put(row, "first_trial", (double)estimate->window.first + 1);
        put(row, "last_trial", (double)estimate->window.end);
    }
    put_intervals(row, specification, estimate);
    if (!groups_by(row, "model")) {
        put(row, "model", cell_label(specification->name));
    }
    put(row, "flags", flags_of(&specification->model, estimate));
}

bool fits_declare(Table *fits, const Subjects *subjects, const Table *trials,
                  const Specification *specification, Error *err) {
    Row row = row_of_names(fits, subjects, trials);
    put_fit(&row, subjects->settings, specification, &(FitEstimate){0});
    return check_names(&row, err);
}

void fits_add_row(Table *fits, const Subjects *subjects, size_t subject,
                  const Specification *specification, const FitEstimate *estimate) {
    Row row = row_of_cells(fits, subjects, subject);
    put_fit(&row, subjects->settings, specification, estimate);
}

static void put_drift(Row *row, const DriftEstimate *estimate) {
    put(row, "slope", estimate->slope);
    put(row, "p", estimate->test.p);
    put(row, "p_naive", estimate->p_naive);
    put(row, "bias_first", estimate->test.bias_first);
    put(row, "bias_last", estimate->test.bias_last);
    put(row, "statistic", estimate->test.statistic);
    put(row, "resamples", (double)estimate->test.resamples);
    put(row, "status", cell_label(estimate->status));
}

bool drift_declare(Table *drift, const Subjects *subjects, const Table *trials, Error *err) {
    Row row = row_of_names(drift, subjects, trials);
    put_drift(&row, &(DriftEstimate){.status = ""});
    return check_names(&row, err);
}

void drift_add_row(Table *drift, const Subjects *subjects, size_t subject,
                   const DriftEstimate *estimate) {
    Row row = row_of_cells(drift, subjects, subject);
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
