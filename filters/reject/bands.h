/* The columns that bandpower writes for each band, or for a spectrum. */
#pragma once

#include "table/table.h"

enum { MOST_TESTED = 2, MOST_BAND_COLUMNS = 5 };

/* Power and baseline, which are tested, and then what was made from them. */
typedef struct {
    const char *name; /* NULL for a spectrum */
    size_t tested_count;
    size_t column_count;
    size_t columns[MOST_BAND_COLUMNS];
} BandColumns;

typedef struct {
    size_t count;
    BandColumns *items; /* owned */
} Bands;

/* With no `names`, all that the table has, which may be none. */
CHECKED bool bands_find(Bands *bands, const Table *table, const Names *names, Error *err);
