/* Joins to each row of one table the most recent row of another. */
#pragma once

#include "columns/side_table.h"

/* Starts as {.side.name = NAME}. */
typedef struct {
    SideTable side;
    size_t past; /* the side's rows that are no later than the last row joined */
} LatestRow;

/* Takes a frame of the side table. */
CHECKED bool latest_row_take(LatestRow *latest, const Stage *stage, const Frame *frame, Error *err);
/* Adds the side's columns. One whose name is taken gets the side's name before it. */
void latest_row_add_columns(const LatestRow *latest, Table *joined);
/* Fills those columns, which follow those of `rows`, in a table that has the same rows. */
void latest_row_fill(LatestRow *latest, const Table *rows, Table *joined);
