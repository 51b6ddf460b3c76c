/* Lays readings out as the rows and columns of a table. */
#pragma once

#include "analysis/power/gauge.h"
#include "stream/stage.h"

/* Starts as {0}. */
typedef struct {
    const PowerSettings *settings;
    const Gauge *gauge;
    const char *stream;
    Table table;
    size_t lead_count;  /* the columns that come before the sheet's own */
    size_t first_value; /* the column of the first band's power */
    Cell *channels;     /* the labels of the outputs */
    Cell *row;
    Cell statuses[2][POWER_STATUS_COUNT]; /* labels: for the window, and for its baseline */
    size_t tallies[POWER_STATUS_COUNT];   /* of the readings so far */
} Sheet;

/* Adds the columns of results to `table`, which may be the sheet's own. In any other case the sheet
 * takes a copy of all its columns. */
CHECKED bool sheet_init(Sheet *sheet, const Stage *stage, const PowerSettings *settings,
                        Table *table, Error *err);
/* Declares the table, once the gauge knows its signal. */
CHECKED bool sheet_open(Sheet *sheet, Stage *stage, const Gauge *gauge, Error *err);
void sheet_free(Sheet *sheet);

/* Adds the rows of one window, which begin with the first lead_count cells of `sheet->row`.
 * `baseline` is NULL when there is none, and `lag` is used where the settings have lags. */
CHECKED bool sheet_add(Sheet *sheet, Stage *stage, double lag, const Reading *readings,
                       const Reading *baseline, Error *err);
CHECKED bool sheet_flush(Sheet *sheet, Stage *stage, Error *err);
/* Warns, with the commonest reason, when there are rows but not one has a value. */
void sheet_warn_if_blank(const Sheet *sheet);
