/* Notices rows that are parts of one trial, in a table that does not say so, such as epochs that
 * were saved as CSV. They show as runs of one length, through which a column keeps its value. */
#pragma once

#include "base/dictionary.h"
#include "table/table.h"

/* The runs of one column. */
typedef struct {
    size_t column;
    Cell value;
    size_t start;  /* the number of the row with which the latest began */
    size_t length; /* of the one before */
    size_t count;
    size_t regular;    /* those that were as long as the one before */
    size_t repeats;    /* rows that joined a sample which already had a row of their run */
    bool splits_x;     /* some run had two values of x within a sample */
    bool has_fraction; /* as a time has, and the number of a session has not */
} ColumnRuns;

/* The rows that one test would take as independent. */
typedef struct {
    size_t latest; /* its row's number, from 1 */
    Cell x;
} Sample;

/* Starts as {0}. */
typedef struct {
    ColumnRuns *columns;
    size_t column_count;
    size_t column_capacity;
    Dictionary keys;
    Sample *samples;
    size_t sample_capacity;
    size_t row_count;
    bool x_varies;
} Repeats;

void repeats_watch(Repeats *repeats, size_t column);
/* `sample` is the row's group and cell. */
void repeats_add(Repeats *repeats, const Table *table, size_t row, const size_t sample[2], Cell x);
/* After the last row: fails if they were parts of trials. */
CHECKED bool repeats_check(const Repeats *repeats, const Table *table, Error *err);
void repeats_free(Repeats *repeats);
