/* A table with axes, from the arrays that plot-export saves it as. */
#pragma once

#include "table/axes.h"

typedef enum {
    ARRAY_CELLS,
    ARRAY_FLOATS,
    ARRAY_CODES,  /* into the list that follows it; without one, the flags of absent cells */
    ARRAY_LEVELS, /* such a list */
    ARRAY_AXIS,   /* the values of the one axis that it is along */
} ArrayKind;

typedef struct {
    const char *name;
    const char *unit;
    ArrayKind kind;
    AxisSet along;
    size_t count;     /* of its values: all those of a list, and otherwise those in one row */
    const Cell *list; /* borrowed */
    size_t column;    /* set here: its place in the table, or SIZE_MAX if it has none */
} StoredArray;

static inline bool array_is_list(const StoredArray *array) {
    return array->kind == ARRAY_LEVELS || array->kind == ARRAY_AXIS;
}

/* Gives an empty table the axes and columns, if the arrays fit together. */
CHECKED bool array_table_declare(Table *table, StoredArray *arrays, size_t count, Error *err);
/* Fills all the table's rows from an array that is no list. The last axis runs fastest. */
CHECKED bool array_table_fill(Table *table, const StoredArray *array, const Cell *values,
                              Error *err);
