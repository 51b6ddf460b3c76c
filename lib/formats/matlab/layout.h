/* Lays a MATLAB file's arrays out as one long table. Arrays that have a row for each trial stand
 * side by side, and the elements of cell arrays and structure arrays follow one another. */
#pragma once

#include "formats/matlab/variable.h"
#include "table/table.h"

/* The arrays that lie in one element. */
typedef struct {
    size_t first;
    size_t end;
    size_t outer;     /* the group of the nearest element around it; its own number if none */
    size_t row_count; /* 0 for one that has other elements inside it */
} ArrayGroup;

/* Starts as {0}. */
typedef struct {
    bool sampled;            /* its rows are a signal's samples */
    size_t depth;            /* of the elements that give rows */
    const Variable **arrays; /* in the order of their elements */
    size_t group_count;
    ArrayGroup *groups;
    Dictionary columns; /* each an array's path, and one of its columns */
    size_t row_count;
    size_t next_group;
    size_t next_row; /* within that group */
} MatLayout;

/* Lays out the arrays that are nested no deeper than `depth`, which must outlive the layout, and
 * gives the empty table its columns. Errors do not name the file. */
CHECKED bool mat_layout_init(MatLayout *layout, const Variables *variables, size_t depth,
                             bool sampled, Table *table, Error *err);
/* Adds the next batch of rows, if any is left. */
void mat_layout_add_rows(MatLayout *layout, Table *table);
void mat_layout_free(MatLayout *layout);
