#include "qlearn/trial_columns.h"

#include "base/memory.h"

static bool add_columns(const Stage *stage, Table *table, const char *stem, const Names *names,
                        size_t *first, Error *err) {
    *first = table->column_count;
    for (size_t i = 0, column; i < names->count; i++) {
        const char *name = intern_format("%s%s", stem, names->items[i]);
        if (!stage_add_column(stage, table, name, "", &column, err)) {
            return false;
        }
    }
    return true;
}

/* The names of the outputs from Score.first_output on. */
static Names forecast_names(const Model *model, const Score *score) {
    Names names = {0};
    if (score->set == NO_INDEX) {
        names_split(&names, score->kind == SCORE_NORMAL ? "mean,sd" : "p_1", ',');
    }
    for (size_t m = 0; score->set != NO_INDEX && m < model->sets[score->set].count; m++) {
        names_add(&names, intern_format("p_%s", cell_name(model->sets[score->set].members[m])));
    }
    return names;
}

static bool add_next_columns(TrialColumns *added, const Stage *stage, Table *table, Error *err) {
    const Model *model = added->model;
    Names states = model->output_names;
    states.count = model->shown_state_count;
    OWNED_BY(names_free) Names forecasts = forecast_names(model, &model->scores[0]);
    added->forecast_count = forecasts.count;
    return add_columns(stage, table, "next_", &states, &added->next_states, err) &&
           add_columns(stage, table, "next_", &forecasts, &added->next_forecasts, err);
}

bool trial_columns_add(TrialColumns *added, const Stage *stage, const Study *study, Table *table,
                       Error *err) {
    const QlearnSettings *settings = study->settings;
    const Model *model = study->model;
    *added = (TrialColumns){.model = model,
                            .choice_score = NO_INDEX,
                            .statuses = {[TRIAL_SCORED] = cell_label("ok"),
                                         [TRIAL_FORCED] = cell_label("forced"),
                                         [TRIAL_BLANK] = cell_label("no_response"),
                                         [TRIAL_MISSED] = cell_label("missed"),
                                         [TRIAL_UNKNOWN_CHOICE] = cell_label("unknown_choice")},
                            .unfitted = cell_label("too_few_trials")};
    OWNED_BY(names_free) Names scored = {0};
    for (size_t i = 0; i < model->score_count; i++) {
        const Score *score = &model->scores[i];
        names_add(&scored, model->fields[score->field].name);
        if (score->field == model->choice && score->set != NO_INDEX) {
            added->choice_score = i;
        }
    }
    return add_columns(stage, table, "", &model->output_names, &added->outputs, err) &&
           add_columns(stage, table, "p_", &scored, &added->likelihoods, err) &&
           (!settings->correct ||
            stage_add_column(stage, table, "p_correct", "", &added->p_correct, err)) &&
           (!settings->stages || stage_add_column(stage, table, "stage", "", &added->stage, err)) &&
           (!settings->running || add_next_columns(added, stage, table, err)) &&
           stage_add_column(stage, table, "qlearn_status", "", &added->status, err);
}

static void put(Column *columns, size_t row, const double *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        columns[i].cells[row] = cell_of_field(values[i]);
    }
}

void trial_columns_fill(const TrialColumns *added, Table *table, const Trials *trials, size_t t,
                        Agent *agent) {
    const Model *model = added->model;
    const Trial *trial = &trials->items[t];
    const bool is_answered = trial_is_answered(trial);
    Column *columns = table->columns;
    columns[added->status].cells[trial->row] =
        agent || !is_answered ? added->statuses[trial->kind] : added->unfitted;
    if (!agent) {
        return;
    }
    agent_learn(agent, trial, trials_fields(trials, t));
    put(columns + added->outputs, trial->row, agent->outputs,
        is_answered ? model->output_names.count : model->shown_state_count);
    for (size_t i = 0; trial->kind == TRIAL_SCORED && i < model->score_count; i++) {
        put(columns + added->likelihoods + i, trial->row,
            agent->outputs + model->scores[i].likelihood, 1);
    }
    if (trial->kind == TRIAL_SCORED && trial->correct > 0 && added->choice_score != NO_INDEX) {
        const double *odds = agent->outputs + model->scores[added->choice_score].first_output;
        put(columns + added->p_correct, trial->row, &odds[trial->correct - 1], 1);
    }
}

void trial_columns_predict(const TrialColumns *added, Table *table, const Trials *trials,
                           Agent *agent) {
    const Model *model = added->model;
    const Trial *latest = &trials->items[trials->count - 1];
    agent_predict(agent, latest, trials_fields(trials, trials->count - 1));
    put(table->columns + added->next_states, latest->row, agent->outputs, model->shown_state_count);
    put(table->columns + added->next_forecasts, latest->row,
        agent->outputs + model->scores[0].first_output, added->forecast_count);
}
