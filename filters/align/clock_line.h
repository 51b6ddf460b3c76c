/* The least-squares line through pairs of readings of two clocks, updated a pair at a time. */
#pragma once

#include <stddef.h>

/* Starts as {0}. An offset is the second clock's reading less the first's. */
typedef struct {
    size_t count;
    double mean_time; /* on the first clock */
    double mean_offset;
    double time_squares; /* sums about the means */
    double products;
} ClockLine;

/* Where a pulse is expected on the second clock. */
typedef struct {
    double time;
    double reach; /* how far from that it may lie */
} Expectation;

void clock_line_add(ClockLine *line, double time, double other_time);
/* In seconds per second; 0 until there are two pairs. */
double clock_line_drift(const ClockLine *line);
double clock_line_offset(const ClockLine *line, double time);

/* Safe from the first pair on: the drift is shrunk towards zero while the pairs say little about
 * it, and the reach is the tolerance widened by what remains unknown. */
Expectation clock_line_expect(const ClockLine *line, double time, double tolerance);
