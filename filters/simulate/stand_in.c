#include "simulate/stand_in.h"

#include "base/memory.h"
#include "formats/reader.h"
#include "model/likelihood.h"
#include "model/payouts.h"
#include "stats/random.h"
#include "table/results.h"

#define REPLICA "replica"

/* A second choice is made in a state to which the first has led, and no table says how. */
static bool check_steps(const StandIn *stand_in, Error *err) {
    const Model *model = stand_in->player.model;
    size_t choices = 0;
    size_t labelled = 0;
    for (size_t s = 0; s < model->score_count; s++) {
        choices += model->fields[model->scores[s].field].set != NO_INDEX;
    }
    for (size_t f = 0; f < model->field_count; f++) {
        labelled += model->fields[f].set != NO_INDEX;
    }
    return choices < 2 || labelled == choices || stand_in->rules.formulas.count > 0 ||
           FAIL_USAGE(err, "this model makes several choices in a trial; say with --set COL=EXPR "
                           "where the first one leads");
}

static Interval reward_span(Interval rewards) {
    return rewards.from < rewards.to ? rewards : (Interval){0, 1};
}

bool stand_in_prepare(StandIn *stand_in, const ModelSettings *settings, Error *err) {
    const TaskDesign *design = &settings->design;
    Table *task = &stand_in->task;
    Cast *cast = &stand_in->cast;
    if (!cast_read_file(cast, err) ||
        !player_load(&stand_in->player, settings, &cast->table, err) ||
        !table_file_read(stand_in->path, task, err) ||
        !rules_prepare_task(&stand_in->rules, &stand_in->rule_settings, design, task, err)) {
        return false;
    }
    if (task->row_count == 0 || table_has_exactly(task, REPLICA, NULL)) {
        return FAIL(err, "%s: %s", stand_in->path,
                    task->row_count == 0 ? "it has no trials"
                                         : "it already has a column " REPLICA "; rename that");
    }
    Model *model = stand_in->player.model = model_new(&stand_in->player.text, design, task, err);
    Subjects *subjects = &stand_in->subjects;
    return model && check_steps(stand_in, err) &&
           subjects_init(subjects, model, design, &stand_in->by, task, err) &&
           subjects_read(subjects, task, err) &&
           rules_bind(&stand_in->rules, model, task, &subjects->rewards, err) &&
           model_scale(model, reward_span(subjects->rewards), err) &&
           model_settings_fix(settings, model, err) && model_compile(model, KERNEL_STEP, err) &&
           cast_bind(cast, subjects, task, &stand_in->by, err);
}

void stand_in_free(StandIn *stand_in) {
    cast_free(&stand_in->cast);
    rules_free(&stand_in->rules);
    subjects_free(&stand_in->subjects);
    player_free(&stand_in->player);
    table_free(&stand_in->task);
}

typedef struct {
    StandIn *stand_in;
    const Model *model;
    gsl_rng *rng;
    double run;
    Payouts *payouts; /* for each subject */
    double *fields;
    Table trials;
    size_t *value_columns; /* of the model's trial-wise values */
    Table truth;
} Performance;

static void performance_free(Performance *performance) {
    for (size_t s = 0; s < performance->stand_in->subjects.count; s++) {
        payouts_free(&performance->payouts[s]);
    }
    gsl_rng_free(performance->rng);
    free(performance->payouts);
    free(performance->fields);
    free(performance->value_columns);
    table_free(&performance->trials);
    table_free(&performance->truth);
}

static bool play_trial(Performance *performance, Agent *agent, size_t subject, size_t t,
                       Error *err) {
    const Model *model = performance->model;
    const Trials *real = &performance->stand_in->subjects.items[subject];
    const Trial *trial = &real->items[t];
    Rules *rules = &performance->stand_in->rules;
    double *fields = performance->fields;
    memcpy(fields, trials_fields(real, t), model->field_count * sizeof *fields);
    rules_open_trial(rules, &performance->stand_in->task, trial->row);
    if (!trial_is_answered(trial)) {
        return true;
    }
    for (size_t s = 0; trial->kind == TRIAL_SCORED && s < model->score_count; s++) {
        size_t field = model->scores[s].field;
        if (isnan(fields[field])) {
            continue;
        }
        Cell response = agent_draw(agent, trial, fields, s, performance->rng);
        rules->row.columns[model->fields[field].column].cells[0] = response;
        if (cell_is_missing(response)) {
            return FAIL(err, "row %zu: the model has no forecast for '%s'; check %s and its inputs",
                        trial->row + 1, model->fields[field].name, model->scores[s].place);
        }
        if (!rules_apply_formulas(rules, fields, err)) {
            return false;
        }
    }
    if (trial->kind == TRIAL_SCORED) {
        payouts_settle(&performance->payouts[subject], t, fields, performance->rng);
    }
    return rules_pay(rules, fields, performance->rng, err) &&
           rules_apply_formulas(rules, fields, err);
}

static void put_truth(ResultRow *row, const Performance *performance, const double *quantities) {
    result_put(row, REPLICA, performance->run);
    for (size_t q = 0; q < performance->model->quantity_count; q++) {
        const char *name = performance->model->quantities[q].name;
        result_put(row, row->is_heading ? intern_format("true_%s", name) : name,
                   cell_of_number(quantities[q]));
    }
}

static bool play_subject(Performance *performance, size_t subject, const FittedStages *stages,
                         Error *err) {
    const Model *model = performance->model;
    const Subjects *subjects = &performance->stand_in->subjects;
    const Trials *real = &subjects->items[subject];
    const Table *row = &performance->stand_in->rules.row;
    Table *trials = &performance->trials;
    OWNED_BY(agent_free) Agent agent;
    agent_init(&agent, model, stages_at(stages, 0));
    size_t first = table_add_rows(trials, real->count);
    for (size_t t = 0; t < real->count; t++) {
        if (stages->count > 1) {
            agent.parameters = *stages_at(stages, t);
        }
        if (!play_trial(performance, &agent, subject, t, err)) {
            return false;
        }
        agent_learn(&agent, &real->items[t], performance->fields);
        trials->columns[0].cells[first + t] = performance->run;
        for (size_t c = 0; c < row->column_count; c++) {
            trials->columns[1 + c].cells[first + t] = row->columns[c].cells[0];
        }
        for (size_t i = 0; i < model->output_names.count; i++) {
            trials->columns[performance->value_columns[i]].cells[first + t] =
                cell_of_field(agent.outputs[i]);
        }
    }
    double quantities[MAX_QUANTITIES];
    model_quantities(model, stages_at(stages, real->count / 2), 1, quantities);
    ResultRow truth = results_add_row(&performance->truth, &subjects->episodes.groups, subject);
    put_truth(&truth, performance, quantities);
    return true;
}

static bool declare_tables(Performance *performance, Error *err) {
    const StandIn *stand_in = performance->stand_in;
    const Names *values = &performance->model->output_names;
    Table *trials = &performance->trials;
    table_add_columns(trials, REPLICA, NULL);
    table_add_columns_of(trials, &stand_in->task);
    performance->value_columns = NEW(size_t, values->count);
    for (size_t i = 0; i < values->count; i++) {
        const char *name = intern_format("true_%s", values->items[i]);
        if (!table_has_exactly(trials, name, &performance->value_columns[i])) {
            performance->value_columns[i] = table_add_column(trials, name, "");
        }
    }
    ResultRow heading =
        results_heading(&performance->truth, &stand_in->subjects.episodes.groups, &stand_in->task);
    put_truth(&heading, performance, (double[MAX_QUANTITIES]){0});
    return results_check(&heading, err);
}

static bool play_run(Performance *performance, int64_t run, Stage *stage, Error *err) {
    enum { BATCH_ROWS = 4096 };
    const StandIn *stand_in = performance->stand_in;
    random_restart(performance->rng, (uint64_t)stand_in->seed, (uint64_t)run);
    performance->run = (double)run;
    double place = gsl_rng_uniform(performance->rng);
    for (size_t s = 0; s < stand_in->subjects.count; s++) {
        FittedStage drawn;
        FittedStages stages = cast_subject(&stand_in->cast, s, place, performance->rng, &drawn);
        if ((stages.count > 0 && !play_subject(performance, s, &stages, err)) ||
            (performance->trials.row_count >= BATCH_ROWS &&
             !stage_move_rows(stage, "trials", &performance->trials, err))) {
            return false;
        }
    }
    return stage_progress(stage, (size_t)run, (size_t)stand_in->runs, err);
}

bool stand_in_run(StandIn *stand_in, Stage *stage, Error *err) {
    const Subjects *subjects = &stand_in->subjects;
    OWNED_BY(performance_free)
    Performance performance = {stand_in, subjects->model, random_new(0, 0),
                               .payouts = NEW(Payouts, subjects->count),
                               .fields = NEW(double, subjects->model->field_count)};
    for (size_t s = 0; s < subjects->count; s++) {
        performance.payouts[s] = payouts_of(subjects->model, &subjects->items[s]);
    }
    bool ok = declare_tables(&performance, err);
    for (int64_t run = 1; ok && run <= stand_in->runs; run++) {
        ok = play_run(&performance, run, stage, err);
    }
    return ok && stage_put_rows(stage, "trials", &performance.trials, err) &&
           stage_put_rows(stage, "truth", &performance.truth, err);
}
