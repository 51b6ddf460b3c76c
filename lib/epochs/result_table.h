/* The table that a measure writes: the columns of a trial, its axes, its values and its status. */
#pragma once

#include "epochs/readings.h"
#include "epochs/settings.h"
#include "stream/stage.h"
#include "table/axes.h"

/* Starts with only its stage and stream. */
typedef struct {
    Stage *stage;
    const char *stream;
    Table table;
    bool declared;
    size_t lead_count; /* the columns that are copied from a trial */
    size_t status_column;
    uint8_t code; /* of the last row's status, in a table without axes */
    size_t level_count;
    Cell levels[UINT8_MAX + 1]; /* each EpochStatus, each for a baseline, then a measure's own */
} ResultTable;

/* Each of these adds columns under their prefixed names, and refuses to overwrite one. */
CHECKED bool result_table_add_axis(ResultTable *results, const char *name, const char *unit,
                                   const Cell *values, size_t size, Error *err);
/* The axis `lag`, if the settings have steps. */
CHECKED bool result_table_add_lags(ResultTable *results, const EpochSettings *settings, Error *err);
CHECKED bool result_table_add_values(ResultTable *results, const char *name, const char *unit,
                                     AxisSet along, Error *err);
/* This comes last. */
CHECKED bool result_table_add_status(ResultTable *results, const char *name, Error *err);

void result_table_start(ResultTable *results, const Table *lead);
/* The code for a status of the measure's own, or 0 if there are too many. */
uint8_t result_table_add_level(ResultTable *results, const char *text);

/* Adds a row that begins with one of `lead`. The calls that follow fill in all the rest. */
void result_table_add_row(ResultTable *results, const Table *lead, size_t row);
/* Where to write a column's block in that row. It must run along some axis. */
float *result_table_floats(ResultTable *results, size_t column);
/* Any column's values in that row, from some that lie `stride` apart. */
void result_table_set(ResultTable *results, size_t column, const float *values, size_t stride);
/* Where to write the code of each cell's status in that row. */
uint8_t *result_table_codes(ResultTable *results);

/* The code for the worse of a window's status and its baseline's. */
static inline uint8_t result_table_code(EpochStatus status, EpochStatus of_baseline) {
    return (uint8_t)(of_baseline > status ? EPOCH_STATUS_COUNT + of_baseline : status);
}

/* The row is complete. This writes the rows so far if they make a batch. */
CHECKED bool result_table_end_row(ResultTable *results, Error *err);
CHECKED bool result_table_flush(ResultTable *results, Error *err);
