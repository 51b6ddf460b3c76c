/* The outline of a signal of any length, in bounded memory: the least and greatest value of each
 * channel in bins of time, which double in width whenever there come to be too many. */
#pragma once

#include "stream/signal.h"
#include "table/table.h"

typedef struct {
    int64_t clock;
    int64_t number; /* of bin widths since the clock's time 0 */
    double first_time;
    double last_time;
} Bin;

/* Starts with its signal and span, and the rest zero. */
typedef struct {
    const Signal *signal;
    double span;   /* only this many of the latest seconds are kept; NAN keeps all */
    int doublings; /* a bin is 2 to this power samples wide */
    size_t count;
    Bin *bins;
    double *extremes; /* for each bin: every channel's least value, then every greatest */
    double *values;
    size_t value_capacity;
} Envelope;

CHECKED bool envelope_add(Envelope *envelope, const Block *block, Error *err);

/* Fills an empty table with `time`, `clock_id` and the channels. A row of missing values marks a
 * gap that is wide enough to be seen. */
void envelope_tabulate(const Envelope *envelope, Table *table);
void envelope_free(Envelope *envelope);
