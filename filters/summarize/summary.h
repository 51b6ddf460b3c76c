/* The table `summary`: statistics of columns by group and bin, gathered as the rows flow past. */
#pragma once

#include "summarize/tally.h"

typedef struct {
    Names y;
    const char *bin;
    double width;
    double origin;
    Names unit;
    Names accumulate;
    Names statistics;
    bool is_long;
} SummarySettings;

typedef struct {
    const SummarySettings *settings;
    Statistic *statistics;
    bool keeps_values;
    size_t *y_columns;
    size_t bin_column;
    Names keys;  /* the --by columns, and then the binned one */
    Tally tally; /* by keys, and also by unit where there are units */
    Groups runs; /* within which values are accumulated */
    double *totals;
    size_t totals_capacity;
    Table result;
} Summary;

/* Checks what can be checked without the table. */
CHECKED bool summary_init(Summary *summary, const SummarySettings *settings, Error *err);
CHECKED bool summary_start(Summary *summary, const Table *table, const Names *by, Error *err);
CHECKED bool summary_add(Summary *summary, const Table *table, Error *err);
/* Fills in the result. */
CHECKED bool summary_finish(Summary *summary, Error *err);
void summary_free(Summary *summary);
