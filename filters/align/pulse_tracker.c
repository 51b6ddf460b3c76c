#include "align/pulse_tracker.h"

#include <math.h>

enum { FIRST_ATTEMPT = 8, LAST_ATTEMPT = 500 };

static bool has_settled(PulseFeed feed, size_t count) {
    return feed.pulses->count >= count || feed.horizon == INFINITY;
}

static Pulses beginning_of(PulseFeed feed, size_t count) {
    return (Pulses){size_min(feed.pulses->count, count), .times = feed.pulses->times};
}

bool tracker_lock(PulseTracker *tracker, PulseFeed table, PulseFeed recording, Error *err) {
    while (!tracker->locked) {
        size_t count = size_max(FIRST_ATTEMPT, tracker->attempted + tracker->attempted / 4);
        if (!has_settled(table, count) || !has_settled(recording, count)) {
            return true;
        }
        tracker->attempted = count;
        Pulses ours = beginning_of(table, count);
        Pulses theirs = beginning_of(recording, count);
        tracker->locked = pulses_match(&ours, &theirs, tracker->tolerance, &tracker->match, err);
        if (!tracker->locked &&
            (count >= LAST_ATTEMPT || size_max(ours.count, theirs.count) < count)) {
            return false;
        }
        tracker->latest = NAN;
    }
    return true;
}

bool tracker_step(PulseTracker *tracker, double time, PulseFeed recording) {
    if (time == tracker->latest || tracker->lost) {
        return true;
    }
    PulseMatch *match = &tracker->match;
    Expectation expected = clock_line_expect(&match->line, time, tracker->tolerance);
    if (recording.horizon <= expected.time + expected.reach) {
        return false;
    }
    size_t nearest = pulses_nearest(recording.pulses, tracker->partner, expected.time);
    double recorded = recording.pulses->times[nearest];
    bool is_new = time > match->span.to;
    tracker->latest = time;
    if (fabs(recorded - expected.time) > expected.reach) {
        /* A pulse after the expected time may or may not have arrived, so it must not count. */
        size_t passed = nearest - (nearest > 0 && recorded > expected.time);
        tracker->missed += is_new;
        tracker->lost =
            tracker->missed >= BREAK_PULSES && passed >= tracker->partner + BREAK_PULSES;
        tracker->residual = NAN;
        return true;
    }
    if (is_new) {
        clock_line_add(&match->line, time, recorded);
        match->span.to = time;
    }
    tracker->residual = recorded - time - line_fit_at(&match->line, time);
    if (is_new) {
        pulse_match_add_residual(match, tracker->residual);
    }
    tracker->partner = nearest;
    tracker->missed = 0;
    return true;
}
