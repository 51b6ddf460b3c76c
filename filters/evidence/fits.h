/* The tables of fits in a stream, gathered into one. */
#pragma once

#include "columns/side_table.h"

/* Starts as {0}, and then takes the options. */
typedef struct {
    Names wanted; /* none for every table that has a column log_evidence */
    Names by;
    Names unit; /* none for the columns by which the fits were grouped */

    SideTable *tables;
    size_t count;
    size_t capacity;
} FitTables;

/* The columns of the gathered table, counted from the end of `by` and `unit`. */
enum { FIT_MODEL, FIT_TRIAL_COUNT, FIT_LOG_EVIDENCE, FIT_COLUMN_COUNT };

CHECKED bool fit_tables_take(FitTables *fits, const Stage *stage, const Frame *frame, Error *err);
/* At the end of the input. Settles `unit`, and fills the empty table. */
CHECKED bool fit_tables_gather(FitTables *fits, const Stage *stage, Table *gathered, Error *err);
void fit_tables_free(FitTables *fits);
