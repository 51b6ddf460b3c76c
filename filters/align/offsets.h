/* The table of offsets between a table's clock and a recording's: writing it, and reading it. */
#pragma once

#include "align/pulse_match.h"
#include "table/groups.h"

/* recording time = t + offset + drift * (t - span.from) */
typedef struct {
    Cell clock;    /* the recording's */
    Interval span; /* of the pulses that it was fitted to, on the table's clock */
    double offset;
    double drift;
} Offset;

/* Finds the offset for each row of a table. Starts as {0}. */
typedef struct {
    Groups keys; /* of the offsets */
    Partition partition;
    Offset *offsets;
    Groups groups; /* of the table */
    size_t latest; /* the place in its group of the offset found last */
} OffsetIndex;

Offset offset_of_match(const PulseMatch *match, Cell clock);
double offset_apply(const Offset *offset, double time);

/* Adds the columns of the table of offsets, after its --by columns. */
void offsets_add_columns(Table *offsets);
/* Fills them in, in the last row. */
void offsets_fill_row(Table *offsets, const PulseMatch *match, Cell clock, size_t table_pulses,
                      size_t recorded_pulses);

/* Of the columns, `offsets` needs only `offset` and those of `by`. */
CHECKED bool offset_index_init(OffsetIndex *index, const Table *offsets, const Table *table,
                               const Names *by, Error *err);
/* The offset of the row's group and clock. When the clock is missing, it is the only one whose
 * span holds `time`. NULL if there is none. */
const Offset *offset_index_find(OffsetIndex *index, const Table *table, size_t row, Cell clock,
                                double time);
void offset_index_free(OffsetIndex *index);
