/* qlearn: fits models of learning to choices, and gives their values by trial. */
#include "base/memory.h"
#include "qlearn/batch_fit.h"
#include "qlearn/fit/fit.h"
#include "qlearn/running.h"
#include "stream/filter.h"

static QlearnSettings settings = {.model = &model_settings};
static struct { bool window, start, resamples, refit_every, draws; } given;
static ModelText text;
static Study study = {.settings = &settings, .text = &text};
static RunningFit running;

static const Option options[] = {
    {"correct", "ARM", "the correct arm, or a column that names it; adds accuracy",
     .text = &settings.correct},
    {"prior", "PRIOR", "paper (the default), none, cohort, or NAME=FAMILY:A,B; repeatable",
     .each = &settings.priors},
    {"effects", "NAME=COL,...",
     "with --prior cohort, let a centre depend on a group or a covariate",
     .list = &settings.effects},
    {"draws", "N", "with --prior cohort, the posterior draws to keep", .initial = "2000",
     .integer = &settings.draws, .given = &given.draws, .min = 1000, .max = 100000},
    {"beta-max", "BETA", "the largest beta; 1000 over the reward scale unless given",
     .number = &settings.beta_max, .positive = true},
    {"reward-scale", "SIZE", "the size of a large reward; the largest outcome unless given",
     .number = &settings.reward_scale, .positive = true},
    {"no-evidence", NULL, "leave log_evidence missing, which saves a third of the time",
     .flag = &settings.skips_evidence},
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
    {"seed", "N", "the seed of those replicas, and of a cohort's posterior", .initial = "1",
     .integer = &settings.seed},
    {"running", NULL, "refit the latest window as trials arrive", .flag = &settings.running},
    {"refit-every", "N", "with --running, the valid trials from one fit to the next",
     .initial = "1", .integer = &settings.refit_every, .given = &given.refit_every, .min = 1,
     .max = 1e9},
    {0},
};

static bool check_combination(const Model *model, Error *err) {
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
        {settings.running && settings.start == START_RESET,
         "--running needs values that run on; give --start history or carry"},
        {windowed && settings_ask_for_cohort(&settings),
         "--prior cohort needs whole groups, without --stages or --running"},
        {(settings.effects.count > 0 || given.draws) && !settings_ask_for_cohort(&settings),
         "--effects and --draws need --prior cohort"},
        {windowed && !fit_is_possible(model, (size_t)settings.window),
         "--window is too small; give at least three trials for each fitted parameter"},
    };
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        if (rules[i].broken) {
            return FAIL_USAGE(err, "%s", rules[i].rule);
        }
    }
    return true;
}

/* A first model, made without the table, shows any mistake before input is read. */
static bool setup(Stage *stage, Error *err) {
    (void)stage;
    model_settings.design.running = settings.running;
    if (!model_settings_load(&model_settings, &text, err)) {
        return false;
    }
    Model *model = model_new(&text, &model_settings.design, NULL, err);
    const bool ok = model &&
                    (model_follows_table(model) || settings_apply(&settings, NULL, model, err)) &&
                    check_combination(model, err);
    model_free(model);
    return ok;
}

static Modes modes(const Stage *stage) {
    (void)stage;
    return (Modes){.holds_table = !settings.running};
}

static bool start(Stage *stage, Table *table, Error *err) {
    model_settings.design.live = settings.running || stage->opening.live;
    return !settings.running || running_fit_start(&running, stage, &study, table, err);
}

static bool flow(Stage *stage, Table *table, Error *err) {
    return running_fit_flow(&running, stage, table, err);
}

static bool drain(Stage *stage, Table *table, Error *err) {
    const bool ok = settings.running || batch_fit(stage, &study, table, err);
    running_fit_free(&running);
    study_free(&study);
    model_text_free(&text);
    return ok;
}

int main(int argc, char **argv) {
    const Filter filter = {
        .usage = {.name = "qlearn",
                  .summary = "fit reinforcement-learning models to choices",
                  .options = options,
                  .more_options = model_options},
        .main = "fits",
        .setup = setup,
        .modes = modes,
        .table = {.start = start, .flow = flow, .grouped = true},
        .drain = drain,
    };
    return filter_main(&filter, argc, argv);
}
