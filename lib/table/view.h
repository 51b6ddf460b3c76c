/* A table's columns chosen, ordered and renamed, without copying their cells. */
#pragma once

#include "table/table.h"

typedef struct {
    Names renames; /* NEW=OLD */
    Names units;   /* COLUMN=UNIT; this and the next two go by the new names */
    Names keep;    /* none keeps all */
    Names drop;
    const size_t *order; /* optional: the only columns of the source to consider, in order */
    size_t order_count;
} ViewRules;

/* Starts as {0}. */
typedef struct {
    Table table;       /* borrows its cells, levels and axes' values */
    size_t *sources;   /* of each column */
    Cell *former_axis; /* the cells of the column that has ceased to be an axis */
} View;

CHECKED bool view_init(View *view, const Table *source, const ViewRules *rules, Error *err);
/* Makes a column that varies along one axis that axis, with these values, which it borrows. A
 * column that showed the axis before keeps its values; there may be one such in a view. */
void view_show_as_axis(View *view, size_t column, Cell *values);
/* The view of the rows now in `source`, valid until they change. */
Table *view_rows(View *view, const Table *source);
void view_free(View *view);
