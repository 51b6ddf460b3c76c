/* --sort: holds a table's rows, and gives them back in order. */
#pragma once

#include "table/held_rows.h"

/* Starts as {0}. */
typedef struct {
    size_t key_count;
    size_t *columns;
    bool *descending;
    Cell *keys; /* of each row held, side by side */
    size_t capacity;
    HeldRows held;
    size_t *order;
    size_t taken;
    Table
        rows; /* the sorted batches; plain if a key varies along the axes, which breaks blocks up */
} Sorter;

/* The column that an item of --sort names, which may have a minus before it. */
const char *sort_key_name(const char *item, const Table *table);

CHECKED bool sorter_start(Sorter *sorter, const Names *keys, const Table *table, Error *err);
CHECKED bool sorter_add(Sorter *sorter, const Table *table, Error *err);
/* Once all are added: puts the next batch in `rows`, which is empty at the end. */
CHECKED bool sorter_next(Sorter *sorter, Error *err);
void sorter_free(Sorter *sorter);
