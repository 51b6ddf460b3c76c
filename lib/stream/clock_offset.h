/* How far this machine's clock is ahead of another, from when the other's readings arrive. */
#pragma once

/* Starts as {0}. */
typedef struct {
    double least; /* of the times of receipt less the times of sending */
    double noted; /* the latest time of receipt */
} ClockOffset;

/* Returns the estimate, which is too high by the shortest delay of a message. */
double clock_offset_add(ClockOffset *offset, double sent, double received);
