/* simulate drift: a reward that wanders, in the worlds of the Hetlearn paper or a user's own. */
#include "simulate/tasks.h"
#include "simulate/walk.h"

static Walks walks;
static bool named;
static Variances constant;
static const char *schedule;

static const Option options[] = {
    {"seed", "N", "the seed of all randomness", .integer = &walks.seed, .initial = "1"},
    {"runs", "N", "how many walks", .integer = &walks.runs, .initial = "1", .min = 1, .max = 1e9},
    {"trials", "N", "trials in each walk: 1000, or the length of the schedule, unless given",
     .integer = &walks.trials, .min = 1, .max = 1e12},
    {"world", WORLD_NAMES, "a world of the paper", .choice = &walks.world.kind, .given = &named,
     .initial = "figure1"},
    {"volatility", "V", "instead, a constant variance of each step", .number = &constant.volatility,
     .max = INFINITY},
    {"stochasticity", "V", "with that, a constant variance of the reward around the state",
     .number = &constant.stochasticity, .max = INFINITY},
    {"schedule", "FILE", "instead, a table of both variances by trial", .text = &schedule},
    {0},
};

static bool setup(Stage *stage, Error *err) {
    (void)stage;
    const bool steady = !isnan(constant.volatility);
    if (steady != !isnan(constant.stochasticity)) {
        return FAIL_USAGE(err, "give both --volatility and --stochasticity, or neither");
    }
    if (named + steady + (schedule != NULL) > 1) {
        return FAIL_USAGE(err, "give only one of --world, --schedule and the two variances");
    }
    if (steady) {
        walks.world = world_constant(constant);
    } else if (schedule && !world_read(&walks.world, schedule, err)) {
        return false;
    }
    walks.trials = walks.trials > 0 ? walks.trials : world_length(&walks.world);
    return true;
}

static bool run(Stage *stage, Error *err) {
    bool ok = walks_run(&walks, stage, err);
    world_free(&walks.world);
    return ok;
}

const Source simulate_drift = {
    .usage = {.name = "simulate drift",
              .summary = "simulate a reward that drifts, seen through noise",
              .options = options},
    .main = "trials",
    .setup = setup,
    .run = run,
};
