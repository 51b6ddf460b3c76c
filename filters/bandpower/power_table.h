/* Lays readings out as the rows and columns of a table. */
#pragma once

#include "bandpower/epoch_sampler.h"
#include "stream/stage.h"

/* Starts as {0}. */
typedef struct {
    const PowerSettings *settings;
    const EpochSampler *sampler;
    const char *stream;
    Table table;
    size_t lead_count;  /* the columns that come before the power_table's own */
    size_t first_value; /* the column of the first band's power */
    Cell *channels;     /* the labels of the outputs */
    Cell *row;
    Cell statuses[2][POWER_STATUS_COUNT]; /* labels: for the window, and for its baseline */
    size_t tallies[POWER_STATUS_COUNT];   /* of the readings so far */
} PowerTable;

/* Adds the columns of results to `table`, which may be the power_table's own. In any other case the
 * power_table takes a copy of all its columns. */
CHECKED bool power_table_init(PowerTable *power_table, const Stage *stage,
                              const PowerSettings *settings, Table *table, Error *err);
/* Declares the table, once the sampler knows its signal. */
CHECKED bool power_table_open(PowerTable *power_table, Stage *stage, const EpochSampler *sampler,
                              Error *err);
void power_table_free(PowerTable *power_table);

/* Adds the rows of one window, which begin with the first lead_count cells of `power_table->row`.
 * `baseline` is NULL when there is none, and `lag` is used where the settings have lags. */
CHECKED bool power_table_add(PowerTable *power_table, Stage *stage, double lag,
                             const Reading *readings, const Reading *baseline, Error *err);
CHECKED bool power_table_flush(PowerTable *power_table, Stage *stage, Error *err);
/* Warns, with the commonest reason, when there are rows but not one has a value. */
void power_table_warn_if_blank(const PowerTable *power_table);
