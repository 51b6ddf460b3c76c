/* simulate task: any model, on the user's own table of trials. */
#include "simulate/stand_in.h"
#include "simulate/tasks.h"

static StandIn stand_in;

static const Option options[] = {
    {NULL, "TRIALS", "a table with a row for each trial of the task", .text = &stand_in.path,
     .required = true},
    {"seed", "N", "the seed of all randomness", .integer = &stand_in.seed, .initial = "1"},
    {"runs", "N", "how many times the whole table is played", .integer = &stand_in.runs,
     .initial = "1", .min = 1, .max = 1e9},
    {"by", "COLS", "the columns that name a subject", .list = &stand_in.by},
    {"fits", "FILE", "give each subject its parameters in this table of fits",
     .text = &stand_in.cast.fits_path},
    {"draws", "FILE", "draw new subjects from this table of a cohort's posterior draws",
     .text = &stand_in.cast.draws_path},
    {"odds", "LIST", "each arm's chance of a win: a column or a number",
     .list = &stand_in.rule_settings.odds},
    {"payoffs", "LOSS,WIN", "with --odds, the two outcomes", .initial = "0,1",
     .numbers = &stand_in.rule_settings.payoffs},
    {"outcomes", "LIST", "what each arm pays: a column or a number",
     .list = &stand_in.rule_settings.outcomes},
    {"set", "COL=EXPR", "compute this column afresh after each response; repeatable",
     .each = &stand_in.rule_settings.sets},
    {0},
};

static bool setup(Stage *stage, Error *err) {
    (void)stage;
    return stand_in_prepare(&stand_in, &model_settings, err);
}

static bool run(Stage *stage, Error *err) {
    bool ok = stand_in_run(&stand_in, stage, err);
    stand_in_free(&stand_in);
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
