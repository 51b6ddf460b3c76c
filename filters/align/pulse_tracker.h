/* Matches pulses as they arrive. What it finds depends only on the two lists, and never on how
 * their arrivals interleave. */
#pragma once

#include "align/pulse_match.h"

/* One side's pulses so far, in increasing order. */
typedef struct {
    const Pulses *pulses;
    double horizon; /* no pulse still to come is earlier; INFINITY once the side has ended */
} PulseFeed;

/* Starts as {.tolerance = SECONDS}. */
typedef struct {
    double tolerance;
    size_t attempted; /* how many pulses of each side the last attempt to lock used */
    bool locked;
    bool lost; /* a clock has jumped since */
    PulseMatch match;
    double latest;   /* the table's last pulse that was stepped */
    double residual; /* of that pulse; NAN when it has no partner */
    size_t partner;  /* the last recorded pulse that matched */
    size_t missed;   /* pulses of the table since then */
} PulseTracker;

/* Tries to lock on ever longer beginnings of the lists. Fails when no attempt is left. */
CHECKED bool tracker_lock(PulseTracker *tracker, PulseFeed table, PulseFeed recording, Error *err);
/* Once locked: takes the table's next pulse. False if the recording has not yet got that far. */
bool tracker_step(PulseTracker *tracker, double time, PulseFeed recording);
