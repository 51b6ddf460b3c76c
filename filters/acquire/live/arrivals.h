/* Relates a rig's clocks to this machine's, from when its data arrive.
 *
 * Data are never early, so arrival time less source time lies on or above a line, whose slope is
 * the drift. It is estimated by an edge of the points' lower convex hull. */
#pragma once

#include "stream/frame.h"

typedef struct {
    double time;  /* on the rig's clock */
    double delay; /* arrival less that */
} Arrival;

typedef struct {
    int64_t clock;
    size_t seen;
    size_t count;
    size_t capacity;
    Arrival *hull;
} ClockArrivals;

/* Starts as {0}. */
typedef struct {
    size_t count;
    ClockArrivals *clocks;
} Arrivals;

/* `now` is clock_seconds. A mark that is not after the one before is passed over. */
void arrivals_add(Arrivals *arrivals, Mark mark, double now);
void arrivals_free(Arrivals *arrivals);

/* Fills an empty table, in the form that align --offsets reads, with a row for each clock. That
 * leads to the clock of `reference`, which has some, that ran longest alongside it. */
void arrivals_tabulate(const Arrivals *arrivals, const Arrivals *reference,
                       const char *reference_name, Table *table);
