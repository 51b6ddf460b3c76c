/* Finds which pulses on one clock are which on another, from their spacing alone. */
#pragma once

#include "align/clock_line.h"
#include "align/pulses.h"
#include "base/error.h"
#include "base/scalar.h"

/* A lost pulse leaves one side without a partner. This many in a row on both sides at once mean
 * that a clock has jumped. */
enum { BREAK_PULSES = 6 };

typedef struct {
    ClockLine line; /* from the table's clock to the recording's, through the matched pulses */
    Interval span;  /* of those pulses, on the table's clock */
    double residual_squares;
    double residual_max;
} PulseMatch;

/* Both lists are sorted. A pair matches when it lies within `tolerance` seconds of the line.
 * Fails, saying why, unless one line fits well and no other comes close. */
CHECKED bool pulses_match(const Pulses *table, const Pulses *recording, double tolerance,
                          PulseMatch *match, Error *err);

void pulse_match_add_residual(PulseMatch *match, double residual);
double pulse_match_rms(const PulseMatch *match);
