/* A table's columns chosen, ordered and renamed, without copying their cells. */
#pragma once

#include "table/table.h"

typedef struct {
    Names renames; /* NEW=OLD */
    Names units;   /* COLUMN=UNIT; this and the next two go by the new names */
    Names keep;    /* none keeps all */
    Names drop;
} ViewRules;

/* Starts as {0}. */
typedef struct {
    Table table;     /* borrows its cells */
    size_t *sources; /* of each column */
} View;

CHECKED bool view_init(View *view, const Table *source, const ViewRules *rules, Error *err);
/* The view of the rows now in `source`, valid until they change. */
Table *view_rows(View *view, const Table *source);
void view_free(View *view);
