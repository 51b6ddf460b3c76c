/* Blanks the bands of a row whose power is many times the mean of its group. */
#pragma once

#include "stream/stage.h"
#include "table/groups.h"

enum { RAW_COLUMNS = 2, BAND_COLUMNS = 4 };

/* Power and baseline, which are tested, and then their ratio and its decibels. */
typedef struct {
    const char *name;
    size_t column_count; /* of those that the table has */
    size_t raw_count;
    size_t columns[BAND_COLUMNS];
} BandColumns;

typedef struct {
    double sum;
    size_t count;
} RawTotal;

/* Starts as {0}, with the first two filled in. */
typedef struct {
    double factor;
    Names names; /* of the bands; empty to find them from the columns */
    BandColumns *bands;
    Groups groups;
    RawTotal *totals; /* groups x bands x RAW_COLUMNS */
    size_t group_count;
    size_t capacity;
    size_t count_column;
    size_t status_column;
} Outliers;

CHECKED bool outliers_start(Outliers *outliers, const Stage *stage, Table *table, Error *err);
/* Judges each row by the means of the whole table or, if `running`, of the rows up to and including
 * it. Running means carry on from batch to batch. */
CHECKED bool outliers_blank(Outliers *outliers, Table *table, bool running, Error *err);
void outliers_free(Outliers *outliers);
