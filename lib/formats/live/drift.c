#include "formats/live/drift.h"

#include <math.h>

static const double SMOOTHING_SECONDS = 2;

/* Stamps that have been even for a second come from a counter, and show a single lost sample. */
static StampRule rule_of(const Drift *drift) {
    StampRule rule = stamps_of_computer(drift->rate);
    if ((double)drift->count >= drift->rate && drift->roughness < rule.period / 100) {
        rule.slack = stamps_of_recorder(drift->rate, 0).slack;
    }
    return rule;
}

StampStep drift_step(const Drift *drift, const double *stamps, size_t count) {
    if (drift->count == 0) {
        return STEP_RESET;
    }
    const StampRule rule = rule_of(drift);
    const double due = drift->latest + rule.period;
    return stamp_is_stray(&rule, due, stamps, count) ? STEP_EVEN
                                                     : stamp_step(&rule, stamps[0] - due);
}

/* A least-squares line through the leads so far, until that would remember more than a critically
 * damped alpha-beta filter, which then takes over. */
static void smooth(Drift *drift, double lead) {
    const double n = (double)drift->count;
    const double share = fmin(1 / (drift->rate * SMOOTHING_SECONDS), 0.25);
    const double surprise = lead - drift->lead - drift->trend;
    drift->lead += drift->trend + surprise * fmax(2 * (2 * n - 1) / (n * (n + 1)), 2 * share);
    drift->trend += surprise * fmax(6 / (n * (n + 1)), share * share);
}

void drift_add(Drift *drift, const double *stamps, size_t count) {
    const double period = 1 / drift->rate;
    const StampStep step = drift_step(drift, stamps, count);
    const bool strays = step != drift_step(drift, stamps, 1);
    const double stamp = strays ? drift->latest + period : stamps[0];
    if (step == STEP_RESET) {
        *drift =
            (Drift){.rate = drift->rate, .count = 1, .latest = stamp, .origin = stamp, .rows = 1};
        return;
    }
    const double due = drift->origin + (double)drift->rows * period;
    drift->count++;
    if (step == STEP_PAUSE) {
        drift->origin = fmax(stamp + drift->lead, due);
        drift->lead = drift->origin - stamp;
        drift->rows = 1;
    } else {
        drift->roughness = fmax(drift->roughness, fabs(stamp - drift->latest - period));
        drift->rows++;
        smooth(drift, due - stamp);
    }
    drift->latest = stamp;
}

double drift_place(const Drift *drift, double stamp) {
    if ((double)drift->rows < drift->rate || drift->rows == 0) {
        return stamp + drift->lead;
    }
    const double since = fmax(-SMOOTHING_SECONDS, fmin(stamp - drift->latest, 0));
    const double period = 1 / drift->rate;
    /* Stamps that have stood still would make the true period zero. */
    const double true_period = fmax(period - drift->trend, period / 2);
    return stamp + drift->lead + drift->trend * since / true_period;
}
