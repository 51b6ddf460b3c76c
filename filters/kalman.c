/* kalman: Hetlearn's rivals, which are told or must estimate the world's two variances. */
#include "learn/tracking/kalman.h"
#include "base/memory.h"
#include "tracking/tracking.h"

static enum { ESTIMATE_NONE, ESTIMATE_ALS, ESTIMATE_PARTICLES } estimate;
static enum { HOLD_NONE, HOLD_VOLATILITY, HOLD_C0, HOLD_ALL } hold;
static double values[KALMAN_PARAMETER_COUNT] = {[KALMAN_VOLATILITY_SCALE] = 1};
static int64_t particles;
static bool particles_given;
static int64_t seed;

static const Option options[] = {
    {"volatility", "V|COL", "the variance of the world's step at each trial",
     .text = &tracking.feeds[INPUT_VOLATILITY].text},
    {"stochasticity", "V|COL", "the variance of the reward around the world's state",
     .text = &tracking.feeds[INPUT_STOCHASTICITY].text},
    {"c0", "V", "the variance of the first prediction's error",
     .number = &values[KALMAN_FIRST_UNCERTAINTY], .initial = "0", .max = GREATEST_VARIANCE},
    {"estimate", "none|als|particles", "how to learn the two variances", .choice = &estimate,
     .initial = "none"},
    {"particles", "N", "how many particles", .integer = &particles, .given = &particles_given,
     .initial = "10", .min = 1, .max = MAX_PARTICLES},
    {"seed", "N", "the seed of the particles", .integer = &seed, .initial = "1"},
    {"hold", "none|volatility|c0|all", "what --fit leaves as given", .choice = &hold,
     .initial = "none"},
    {0},
};

static bool check_variances(Error *err) {
    const char **volatility = &tracking.feeds[INPUT_VOLATILITY].text;
    const char **stochasticity = &tracking.feeds[INPUT_STOCHASTICITY].text;
    if (estimate == ESTIMATE_ALS) {
        return (!*volatility && !*stochasticity) ||
               FAIL_USAGE(err, "--estimate als finds the variances itself; leave out --volatility "
                               "and --stochasticity");
    }
    /* A fit finds the ratio of the two, which is all that the predictions depend on. */
    if (estimate == ESTIMATE_NONE && tracking.feeds[INPUT_REPORT].text) {
        *volatility = *volatility ? *volatility : "1";
        *stochasticity = *stochasticity ? *stochasticity : "1";
    }
    return (*volatility && *stochasticity) ||
           FAIL_USAGE(err, "give both --volatility and --stochasticity, each a number or a "
                           "column, or else --estimate als");
}

static Tracker chosen_tracker(void) {
    switch (estimate) {
    case ESTIMATE_ALS:
        return als_tracker(values);
    case ESTIMATE_PARTICLES:
        return particles_tracker(values, (size_t)particles, (uint64_t)seed);
    default:
        return kalman_tracker(values);
    }
}

static bool setup(Stage *stage, Error *err) {
    static const char *const details[] = {"uncertainty", "volatility_estimate",
                                          "stochasticity_estimate"};
    static TrackerParameter parameters[KALMAN_PARAMETER_COUNT];
    if (particles_given && estimate != ESTIMATE_PARTICLES) {
        return FAIL_USAGE(err, "--particles needs --estimate particles");
    }
    parameters[KALMAN_FIRST_UNCERTAINTY] = (TrackerParameter){
        "c0", PARAMETER_SIZE,
        .held = hold == HOLD_C0 || hold == HOLD_ALL || estimate != ESTIMATE_NONE};
    parameters[KALMAN_VOLATILITY_SCALE] = (TrackerParameter){
        "volatility_scale", PARAMETER_SIZE, .held = hold == HOLD_VOLATILITY || hold == HOLD_ALL};
    tracking.parameters = parameters;
    tracking.tracker = chosen_tracker();
    for (size_t i = 0; i < size_min(tracking.tracker.detail_count, COUNT_OF(details)); i++) {
        names_add(&tracking.outcomes.details, details[i]);
    }
    return check_variances(err) && tracking_setup(stage, err);
}

int main(int argc, char **argv) {
    const Usage usage = {"kalman", "track a reward with a Kalman filter", .options = options};
    return tracking_main(usage, setup, argc, argv);
}
