/* Copies blocks to a table whose axes are the same but for their values, as when --where keeps some
 * of the lags, or when sessions with different channels are joined. */
#pragma once

#include "base/limits.h"
#include "table/axes.h"

/* Starts as {0}, and serves one pair of tables. */
typedef struct {
    uint32_t *sources[1 << MAX_AXES]; /* for a set of axes, where each value comes from */
    bool started;
    bool same; /* the axes' values are equal, so there is nothing to look up */
} Regrid;

/* Fills the last rows of `to` from all the rows of `from`. Column c goes to places[c], or to c if
 * `places` is NULL, and is stored alike there. Cells that `from` lacks are absent. */
void regrid_rows(Regrid *regrid, const Table *from, Table *to, const size_t *places);
void regrid_free(Regrid *regrid);

/* Whether both have axes of the same names and units, in the same order. */
bool axes_correspond(const Table *a, const Table *b);
/* Whether both vary along the same axes, and are stored in the same way. */
bool columns_correspond(const Column *a, const Column *b);
/* Adds to each axis of `table`, which has no rows, the values that only `other` has. */
void axes_unite(Table *table, const Table *other);
/* Makes a table that has no rows a plain one. */
void axes_remove(Table *table);
