/* hetlearn: parallel learners with fixed rates, which vote by their recent accuracy. */
#include "learn/tracking/hetlearn.h"
#include "learn/tracking/tracker_fit.h"
#include "tracking/tracking.h"

static Numbers rates;
static double tau;
static Readout readout;
static enum { HOLD_NONE, HOLD_RATES, HOLD_TAU, HOLD_ALL } hold;

static const Option options[] = {
    {"rates", "A,...", "the learning rate of each sublearner", .numbers = &rates,
     .initial = "0.3,0.575,0.85", .max = 1},
    {"tau", "T", "the weight of the latest error in a sublearner's record", .number = &tau,
     .initial = "0.1", .max = 1},
    {"readout", "vote|best", "the weighted vote, or the best sublearner alone", .choice = &readout,
     .initial = "vote"},
    {"hold", "none|rates|tau|all", "what --fit leaves as given", .choice = &hold,
     .initial = "none"},
    {0},
};

static bool setup(Stage *stage, Error *err) {
    static double values[MAX_SUBLEARNERS + 1];
    static TrackerParameter parameters[MAX_SUBLEARNERS + 1];
    const bool fitting = tracking.feeds[INPUT_REPORT].text != NULL;
    const size_t most = fitting ? MAX_FITTED_PARAMETERS - 1 : MAX_SUBLEARNERS;
    if (rates.count > most) {
        return FAIL_USAGE(err, "--rates has %zu rates; give at most %zu%s", rates.count, most,
                          fitting ? " with --fit" : "");
    }
    for (size_t i = 0; i < rates.count; i++) {
        values[i] = rates.items[i];
        parameters[i] = (TrackerParameter){intern_format("rate_%zu", i + 1), PARAMETER_RATE,
                                           .held = hold == HOLD_RATES || hold == HOLD_ALL};
        names_add(&tracking.outcomes.details, intern_format("weight_%zu", i + 1));
    }
    /* A lone sublearner has all the weight, whatever tau is. */
    values[rates.count] = tau;
    parameters[rates.count] =
        (TrackerParameter){"tau", PARAMETER_FRACTION,
                           .held = hold == HOLD_TAU || hold == HOLD_ALL || rates.count == 1};
    tracking.tracker = hetlearn_tracker(values, rates.count, readout);
    tracking.parameters = parameters;
    return tracking_setup(stage, err);
}

int main(int argc, char **argv) {
    const Usage usage = {"hetlearn", "track a reward with parallel fixed-rate learners that vote",
                         .options = options};
    return tracking_main(usage, setup, argc, argv);
}
