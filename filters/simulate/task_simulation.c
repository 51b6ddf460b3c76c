#include "simulate/task_simulation.h"

#include "base/memory.h"
#include "formats/reader.h"
#include "model/likelihood.h"
#include "model/payouts.h"
#include "stats/random.h"
#include "table/results.h"

#define REPLICA "replica"

/* A second choice is made in a state to which the first has led, and no table says how. */
static bool check_steps(const TaskSimulation *simulation, Error *err) {
    const Model *model = simulation->player.model;
    size_t choices = 0;
    size_t labelled = 0;
    for (size_t s = 0; s < model->score_count; s++) {
        choices += model->fields[model->scores[s].field].set != NO_INDEX;
    }
    for (size_t f = 0; f < model->field_count; f++) {
        labelled += model->fields[f].set != NO_INDEX;
    }
    return choices < 2 || labelled == choices || simulation->rules.formulas.count > 0 ||
           FAIL_USAGE(err, "this model makes several choices in a trial; say with --set COL=EXPR "
                           "where the first one leads");
}

static Interval reward_span(Interval rewards) {
    return rewards.from < rewards.to ? rewards : (Interval){0, 1};
}

/* qlearn's --correct may also be an arm, which says nothing of how the task changes. */
static bool mark_correct(TaskSimulation *simulation, Error *err) {
    const Model *model = simulation->player.model;
    const char *name = simulation->correct;
    if (!name || model->arms == NO_INDEX ||
        set_find(&model->sets[model->arms], field_of_cell(cell_of_text(name))) != NO_INDEX) {
        return true;
    }
    size_t column;
    bool ok = table_find(&simulation->task, name, &column, err);
    for (size_t s = 0; ok && s < simulation->subjects.count; s++) {
        const Trials *trials = &simulation->subjects.items[s];
        for (Trial *trial = trials->items; ok && trial < trials->items + trials->count; trial++) {
            size_t arm = NO_INDEX;
            ok = !trial_is_answered(trial) ||
                 subjects_read_arm(&simulation->subjects, &simulation->task, trial->row, column,
                                   &arm, err);
            trial->correct = arm == NO_INDEX ? 0 : (uint32_t)arm + 1;
        }
    }
    return ok;
}

bool task_simulation_prepare(TaskSimulation *simulation, const ModelSettings *settings,
                             Error *err) {
    const TaskDesign *design = &settings->design;
    Table *task = &simulation->task;
    ParameterSource *source = &simulation->source;
    if (!parameter_source_read_file(source, err) ||
        !player_load(&simulation->player, settings, &source->table, err) ||
        !table_file_read(simulation->path, task, err) ||
        !rules_prepare_task(&simulation->rules, &simulation->rule_settings, design, task, err)) {
        return false;
    }
    if (task->row_count == 0 || table_has_exactly(task, REPLICA, NULL)) {
        return FAIL(err, "%s: %s", simulation->path,
                    task->row_count == 0 ? "it has no trials"
                                         : "it already has a column " REPLICA "; rename that");
    }
    Model *model = simulation->player.model =
        model_new(&simulation->player.text, design, task, err);
    Subjects *subjects = &simulation->subjects;
    return model && check_steps(simulation, err) &&
           subjects_init(subjects, model, design, &simulation->by, task, err) &&
           subjects_read(subjects, task, err) && mark_correct(simulation, err) &&
           rules_bind(&simulation->rules, model, task, &subjects->rewards, err) &&
           model_scale(model, reward_span(subjects->rewards), err) &&
           model_settings_fix(settings, model, err) && model_compile(model, KERNEL_STEP, err) &&
           parameter_source_bind(source, subjects, task, &simulation->by, err);
}

void task_simulation_free(TaskSimulation *simulation) {
    parameter_source_free(&simulation->source);
    rules_free(&simulation->rules);
    subjects_free(&simulation->subjects);
    player_free(&simulation->player);
    table_free(&simulation->task);
}

typedef struct {
    TaskSimulation *simulation;
    const Model *model;
    gsl_rng *rng;
    double number;
    Payouts *payouts; /* for each subject */
    double *fields;
    Table trials;
    size_t *value_columns; /* of the model's trial-wise values */
    Table truth;
} TaskRun;

static void task_run_free(TaskRun *run) {
    for (size_t s = 0; s < run->simulation->subjects.count; s++) {
        payouts_free(&run->payouts[s]);
    }
    gsl_rng_free(run->rng);
    free(run->payouts);
    free(run->fields);
    free(run->value_columns);
    table_free(&run->trials);
    table_free(&run->truth);
}

static bool play_trial(TaskRun *run, Agent *agent, size_t subject, size_t t, Error *err) {
    const Model *model = run->model;
    const Trials *real = &run->simulation->subjects.items[subject];
    const Trial *trial = &real->items[t];
    Rules *rules = &run->simulation->rules;
    double *fields = run->fields;
    memcpy(fields, trials_fields(real, t), model->field_count * sizeof *fields);
    rules_open_trial(rules, &run->simulation->task, trial->row);
    if (!trial_is_answered(trial)) {
        return true;
    }
    for (size_t s = 0; trial->kind == TRIAL_SCORED && s < model->score_count; s++) {
        size_t field = model->scores[s].field;
        if (isnan(fields[field])) {
            continue;
        }
        Cell response = agent_draw(agent, trial, fields, s, run->rng);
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
        payouts_settle(&run->payouts[subject], t, fields, run->rng);
    }
    return rules_pay(rules, fields, run->rng, err) && rules_apply_formulas(rules, fields, err);
}

static void put_truth(ResultRow *row, const TaskRun *run, const double *quantities) {
    result_put(row, REPLICA, run->number);
    for (size_t q = 0; q < run->model->quantity_count; q++) {
        const char *name = run->model->quantities[q].name;
        result_put(row, row->is_heading ? intern_format("true_%s", name) : name,
                   cell_of_number(quantities[q]));
    }
}

static bool play_subject(TaskRun *run, size_t subject, const FittedStages *stages, Error *err) {
    const Model *model = run->model;
    const Subjects *subjects = &run->simulation->subjects;
    const Trials *real = &subjects->items[subject];
    const Table *row = &run->simulation->rules.row;
    Table *trials = &run->trials;
    OWNED_BY(agent_free) Agent agent;
    agent_init(&agent, model, stages_at(stages, 0));
    size_t first = table_add_rows(trials, real->count);
    for (size_t t = 0; t < real->count; t++) {
        if (stages->count > 1) {
            agent.parameters = *stages_at(stages, t);
        }
        if (!play_trial(run, &agent, subject, t, err)) {
            return false;
        }
        agent_learn(&agent, &real->items[t], run->fields);
        trials->columns[0].cells[first + t] = run->number;
        for (size_t c = 0; c < row->column_count; c++) {
            trials->columns[1 + c].cells[first + t] = row->columns[c].cells[0];
        }
        for (size_t i = 0; i < model->output_names.count; i++) {
            trials->columns[run->value_columns[i]].cells[first + t] =
                cell_of_field(agent.outputs[i]);
        }
    }
    double quantities[MAX_QUANTITIES];
    model_quantities(model, stages_at(stages, real->count / 2), 1, quantities);
    ResultRow truth = results_add_row(&run->truth, &subjects->episodes.groups, subject);
    put_truth(&truth, run, quantities);
    return true;
}

static bool declare_tables(TaskRun *run, Error *err) {
    const TaskSimulation *simulation = run->simulation;
    const Names *values = &run->model->output_names;
    Table *trials = &run->trials;
    table_add_columns(trials, REPLICA, NULL);
    table_add_columns_of(trials, &simulation->task);
    run->value_columns = NEW(size_t, values->count);
    for (size_t i = 0; i < values->count; i++) {
        const char *name = intern_format("true_%s", values->items[i]);
        if (!table_has_exactly(trials, name, &run->value_columns[i])) {
            run->value_columns[i] = table_add_column(trials, name, "");
        }
    }
    ResultRow heading =
        results_heading(&run->truth, &simulation->subjects.episodes.groups, &simulation->task);
    put_truth(&heading, run, (double[MAX_QUANTITIES]){0});
    return results_check(&heading, err);
}

static bool play_run(TaskRun *run, int64_t number, Stage *stage, Error *err) {
    enum { BATCH_ROWS = 4096 };
    const TaskSimulation *simulation = run->simulation;
    random_restart(run->rng, (uint64_t)simulation->seed, (uint64_t)number);
    run->number = (double)number;
    double place = gsl_rng_uniform(run->rng);
    for (size_t s = 0; s < simulation->subjects.count; s++) {
        FittedStage drawn;
        FittedStages stages =
            parameter_source_stages(&simulation->source, s, place, run->rng, &drawn);
        if ((stages.count > 0 && !play_subject(run, s, &stages, err)) ||
            (run->trials.row_count >= BATCH_ROWS &&
             !stage_move_rows(stage, "trials", &run->trials, err))) {
            return false;
        }
    }
    return stage_progress(stage, (size_t)number, (size_t)simulation->runs, err);
}

bool task_simulation_run(TaskSimulation *simulation, Stage *stage, Error *err) {
    const Subjects *subjects = &simulation->subjects;
    OWNED_BY(task_run_free)
    TaskRun run = {simulation, subjects->model, random_new(0, 0),
                   .payouts = NEW(Payouts, subjects->count),
                   .fields = NEW(double, subjects->model->field_count)};
    for (size_t s = 0; s < subjects->count; s++) {
        run.payouts[s] = payouts_of(subjects->model, &subjects->items[s]);
    }
    bool ok = declare_tables(&run, err);
    for (int64_t number = 1; ok && number <= simulation->runs; number++) {
        ok = play_run(&run, number, stage, err);
    }
    return ok && stage_put_rows(stage, "trials", &run.trials, err) &&
           stage_put_rows(stage, "truth", &run.truth, err);
}
