/* simulate task: any model, on the user's own table of trials. */
#include "simulate/task_simulation.h"
#include "simulate/tasks.h"

static TaskSimulation simulation;

static const Option options[] = {
    {NULL, "TRIALS", "a table with a row for each trial of the task", .text = &simulation.path,
     .required = true},
    {"seed", "N", "the seed of all randomness", .integer = &simulation.seed, .initial = "1"},
    {"runs", "N", "how many times the whole table is played", .integer = &simulation.runs,
     .initial = "1", .min = 1, .max = 1e9},
    {"by", "COLS", "the columns that name a subject", .list = &simulation.by},
    {"fits", "FILE", "give each subject its parameters in this table of fits",
     .text = &simulation.source.fits_path},
    {"draws", "FILE", "draw new subjects from this table of a cohort's posterior draws",
     .text = &simulation.source.draws_path},
    {"odds", "LIST", "each arm's chance of a win: a column or a number",
     .list = &simulation.rule_settings.odds},
    {"payoffs", "LOSS,WIN", "with --odds, the two outcomes", .initial = "0,1",
     .numbers = &simulation.rule_settings.payoffs},
    {"outcomes", "LIST", "what each arm pays: a column or a number",
     .list = &simulation.rule_settings.outcomes},
    {"correct", "COL", "without either, a column that names the correct arm, if that changes",
     .text = &simulation.correct},
    {"set", "COL=EXPR", "compute this column afresh after each response; repeatable",
     .each = &simulation.rule_settings.sets},
    {0},
};

static bool setup(Stage *stage, Error *err) {
    (void)stage;
    return task_simulation_prepare(&simulation, &model_settings, err);
}

static bool run(Stage *stage, Error *err) {
    bool ok = task_simulation_run(&simulation, stage, err);
    task_simulation_free(&simulation);
    return ok;
}

const Source simulate_task = {
    .usage = {.name = "simulate task",
              .summary = "let a model play your own task",
              .options = options,
              .more_options = model_options},
    .main = "trials",
    .setup = setup,
    .run = run,
};
