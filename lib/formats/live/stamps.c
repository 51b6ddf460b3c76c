#include "formats/live/stamps.h"

#include <math.h>
#include <stdbool.h>

static const double JITTER_SECONDS = 0.1;
static const double RESET_SECONDS = 1;
static const double SMOOTHING_SECONDS = 2;

/* Stamps that have been even for a second come from a counter, and show a single lost sample. */
static double slack(const Stamps *stamps) {
    const bool even =
        (double)stamps->count * stamps->period >= 1 && stamps->roughness < stamps->period / 100;
    return even ? stamps->period / 2 : fmax(JITTER_SECONDS, 1.5 * stamps->period);
}

/* A least-squares line through the leads so far, until that would remember more than a critically
 * damped alpha-beta filter, which then takes over. */
static void smooth(Stamps *stamps, double lead) {
    const double n = (double)stamps->count;
    const double share = fmin(stamps->period / SMOOTHING_SECONDS, 0.25);
    const double surprise = lead - stamps->lead - stamps->trend;
    stamps->lead += stamps->trend + surprise * fmax(2 * (2 * n - 1) / (n * (n + 1)), 2 * share);
    stamps->trend += surprise * fmax(6 / (n * (n + 1)), share * share);
}

StampKind stamps_add(Stamps *stamps, double stamp) {
    const double step = stamp - stamps->latest - stamps->period;
    if (stamps->count == 0 || step < -fmax(RESET_SECONDS, 2 * stamps->period)) {
        *stamps = (Stamps){
            .period = stamps->period, .count = 1, .latest = stamp, .origin = stamp, .rows = 1};
        return STAMP_ON_NEW_CLOCK;
    }
    const bool lost = step > slack(stamps);
    const double due = stamps->origin + (double)stamps->rows * stamps->period;
    stamps->count++;
    stamps->latest = stamp;
    if (lost) {
        stamps->origin = fmax(stamp + stamps->lead, due);
        stamps->lead = stamps->origin - stamp;
        stamps->rows = 1;
        return STAMP_AFTER_LOSS;
    }
    stamps->roughness = fmax(stamps->roughness, fabs(step));
    stamps->rows++;
    smooth(stamps, due - stamp);
    return STAMP_FOLLOWS;
}

double stamps_place(const Stamps *stamps, double stamp) {
    if ((double)stamps->rows * stamps->period < 1) {
        return stamp + stamps->lead;
    }
    const double since = fmax(-SMOOTHING_SECONDS, fmin(stamp - stamps->latest, 0));
    return stamp + stamps->lead + stamps->trend * since / stamps->period;
}
