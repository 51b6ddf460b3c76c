/* The columns that NAME=EXPR computes, and the table as it is then shown. */
#pragma once

#include "columns/formulas.h"
#include "stream/stage.h"
#include "table/view.h"

/* Starts with `formulas` and `replace` given. */
typedef struct {
    Formulas formulas;
    bool replace;
    size_t shown_count;
    size_t *shown; /* the columns in order, each replaced one having made way for its successor */
    Cell **fixed;  /* for each column that depends on one axis and nothing else, its values */
    size_t column_count;
} Computed;

/* Adds the columns to a table that has no rows. */
CHECKED bool computed_start(Computed *computed, const Stage *stage, Table *table, Error *err);
CHECKED bool computed_fill(Computed *computed, Table *table, Error *err);
/* An axis whose column is not shown, or is among `loose`, passes to a computed column that gives
 * each of its values a value of its own, as `lag = lag * 1000` does. */
void computed_adopt_axes(const Computed *computed, View *view, AxisSet loose);
void computed_free(Computed *computed);
