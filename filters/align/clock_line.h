/* The least-squares line through pairs of readings of two clocks, updated a pair at a time. */
#pragma once

#include "stats/line_fit.h"

/* x is the first clock's reading, and y the offset: the second clock's reading less that. The slope
 * is the drift, in seconds per second. */
typedef LineFit ClockLine;

/* Where a pulse is expected on the second clock. */
typedef struct {
    double time;
    double reach; /* how far from that it may lie */
} Expectation;

void clock_line_add(ClockLine *line, double time, double other_time);

/* Safe from the first pair on: the drift is shrunk towards zero while the pairs say little about
 * it, and the reach is the tolerance widened by what remains unknown. */
Expectation clock_line_expect(const ClockLine *line, double time, double tolerance);
