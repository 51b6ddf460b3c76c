/* qlearn: fits models of reinforcement learning to choices, and gives their values by trial. */
#include "base/memory.h"
#include "learn/choice/fit.h"
#include "qlearn/batch_fit.h"
#include "qlearn/running.h"
#include "stream/filter.h"

static ChoiceSettings settings;
static struct { bool window, start, resamples, rates, refit_every; } given;
static Subjects subjects;
static RunningFit running;

static const Option options[] = {
    {"model", "one-rate|two-rate|hetlearn", "the learning rule", .initial = "two-rate",
     .choice = &settings.rule},
    {"choice", "COL", "the column of choices", .initial = "choice", .text = &settings.choice},
    {"reward", "COL", "the column of outcomes", .initial = "reward", .text = &settings.reward},
    {"arms", "LABELS", "the possible choices; needed unless exactly two occur",
     .list = &settings.arms},
    {"missed", "LABELS", "choices that mark a missed trial, as an empty one does",
     .list = &settings.missed},
    {"context", "COLS", "keep separate values for each combination of these",
     .list = &settings.context},
    {"reset", "COLS", "start the values afresh where these change", .list = &settings.reset},
    {"forced", "COL", "where this is not zero, learn from the trial but do not score it",
     .text = &settings.forced},
    {"unchosen", "COLS", "the outcome shown for the other arm, or a column for each arm",
     .list = &settings.unchosen},
    {"correct", "ARM", "the correct arm, or a column that names it; adds accuracy",
     .text = &settings.correct},
    {"with", "LIST", "also fit stickiness, forgetting or both", .list = &settings.with},
    {"q0", "VALUE", "the value that each arm starts with, or fit", .initial = "0",
     .text = &settings.q0},
    {"rates", "RATES", "the rates of hetlearn's sublearners", .initial = "0.3,0.575,0.85",
     .numbers = &settings.rates, .given = &given.rates, .min = 0, .max = 1},
    {"fix", "NAME=V,...", "hold these parameters at these values", .list = &settings.fix},
    {"prior", "PRIOR", "paper (the default), none, cohort, or NAME=FAMILY:A,B; repeatable",
     .each = &settings.priors},
    {"beta-max", "BETA", "the largest beta; 1000 over the reward scale unless given",
     .number = &settings.beta_max, .positive = true},
    {"reward-scale", "SIZE", "the size of a large reward; the largest outcome unless given",
     .number = &settings.reward_scale, .positive = true},
    {"folds", "K", "add the held-out likelihood, from this many blocks of trials",
     .integer = &settings.folds, .min = 2, .max = 1000},
    {"stages", "N", "fit this many overlapping windows, and test the bias for drift",
     .integer = &settings.stages, .min = 1, .max = 100000},
    {"window", "N", "the valid trials in a window", .initial = "200", .integer = &settings.window,
     .given = &given.window, .min = 1, .max = 1e9},
    {"start", "history|reset|carry", "where the values stand when a window opens",
     .initial = "history", .choice = &settings.start, .given = &given.start},
    {"resamples", "N", "the most replicas for the drift test; 0 skips it", .initial = "199",
     .integer = &settings.resamples, .given = &given.resamples, .min = 0, .max = 1e6},
    {"seed", "N", "the seed of those replicas", .initial = "1", .integer = &settings.seed},
    {"running", NULL, "refit the latest window as trials arrive", .flag = &settings.running},
    {"refit-every", "N", "with --running, the valid trials from one fit to the next",
     .initial = "1", .integer = &settings.refit_every, .given = &given.refit_every, .min = 1,
     .max = 1e9},
    {0},
};

static bool check_combination(const Specification *specification, Error *err) {
    bool staged = settings.stages > 0;
    bool windowed = staged || settings.running;
    const struct {
        bool broken;
        const char *rule;
    } rules[] = {
        {staged && settings.running, "give --stages or --running, not both"},
        {!windowed && (given.window || given.start),
         "--window and --start need --stages or --running"},
        {!staged && given.resamples, "--resamples needs --stages"},
        {!settings.running && given.refit_every, "--refit-every needs --running"},
        {given.rates && settings.rule != RULE_HETLEARN, "--rates needs --model hetlearn"},
        {settings.running && settings.arms.count == 0, "--running needs --arms"},
        {settings.running && settings.start == START_RESET,
         "--running needs values that run on; give --start history or carry"},
        {windowed && specification->has_cohort_priors,
         "--prior cohort needs whole groups, without --stages or --running"},
        {windowed && !fit_is_possible(&specification->model, (size_t)settings.window),
         "--window is too small; give at least three trials for each fitted parameter"},
    };
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        if (rules[i].broken) {
            return FAIL_USAGE(err, "%s", rules[i].rule);
        }
    }
    return true;
}

static bool setup(Stage *stage, Error *err) {
    Specification trial_run;
    (void)stage;
    return specify(&settings, 2, NULL, &trial_run, err) && check_combination(&trial_run, err);
}

static Modes modes(const Stage *stage) {
    (void)stage;
    return (Modes){.holds_table = !settings.running};
}

static bool start(Stage *stage, Table *table, Error *err) {
    return subjects_init(&subjects, &settings, &stage->by, table, err) &&
           (!settings.running || running_start(&running, stage, &subjects, table, err));
}

static bool flow(Stage *stage, Table *table, Error *err) {
    return running_flow(&running, stage, table, err);
}

static bool drain(Stage *stage, Table *table, Error *err) {
    bool ok = settings.running || batch_fit(stage, &subjects, table, err);
    running_free(&running);
    subjects_free(&subjects);
    return ok;
}

int main(int argc, char **argv) {
    const Filter filter = {
        .usage = {.name = "qlearn",
                  .summary = "fit reinforcement-learning models to choices",
                  .options = options},
        .main = "fits",
        .setup = setup,
        .modes = modes,
        .table = {.start = start, .flow = flow, .grouped = true},
        .drain = drain,
    };
    return filter_main(&filter, argc, argv);
}
