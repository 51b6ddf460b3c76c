/* A tracker's inputs, taken from a table. Each function works on an array of INPUT_COUNT feeds. */
#pragma once

#include "learn/tracking/tracker.h"
#include "table/table.h"

/* Where an input comes from: a column, or one number for every row. */
typedef struct {
    const char *text; /* as typed; NULL when the input is not used */
    bool constant;
    double value;
    size_t column;
    double *repeated; /* the constant, for each row of a batch */
    size_t capacity;
} InputFeed;

/* Tells the numbers from the names of columns. */
CHECKED bool feeds_parse(InputFeed *feeds, Error *err);
CHECKED bool feeds_bind(InputFeed *feeds, const Table *table, Error *err);
/* Points `inputs` at the values for this batch. Refuses infinity, and a variance that is negative
 * or is missing beside a reward. */
CHECKED bool feeds_read(InputFeed *feeds, const Table *table, const double **inputs, Error *err);
