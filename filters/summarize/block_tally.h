/* The moments of some columns of a table with axes, for each group of its rows and each cell over
 * the axes that are grouped by. The other axes are pooled. */
#pragma once

#include "base/spill.h"
#include "summarize/accumulator.h"
#include "summarize/cell_moments.h"
#include "table/groups.h"

typedef struct {
    bool range;       /* the least and greatest values */
    bool medians;     /* only where no cells are pooled */
    bool sem_of_rows; /* where cells are pooled, the SEM is that of the rows' means */
} TallyNeeds;

typedef struct GroupMoments GroupMoments;

typedef struct {
    Groups groups;     /* by the keys that have one value a row */
    Table keys;        /* all the keys in order, with the grouped axes, and a row for each group */
    size_t *own_keys;  /* where each column of `groups` is among those */
    size_t size;       /* the cells in a block of `keys` */
    uint32_t *targets; /* for each cell of an input block, its cell among those; NULL if the same */
    size_t column_count;
    size_t *columns;
    TallyNeeds extras;
    GroupMoments *moments;
    size_t capacity;
    CellMoments of_row; /* for that SEM */
    Spill values;       /* for medians */
} BlockTally;

/* Each key has one value a row, or is an axis, whose equal values are pooled. */
CHECKED bool block_tally_init(BlockTally *tally, const Table *table, const Names *keys,
                              const size_t *columns, size_t column_count, TallyNeeds extras,
                              Error *err);
CHECKED bool block_tally_add(BlockTally *tally, const Table *table, Error *err);

/* Adds a row to `result`, whose first columns are laid out as `keys`, with the group's keys. The
 * cells that no input row fell in are absent. */
size_t block_tally_add_row(const BlockTally *tally, size_t group, Table *result);
/* Writes a statistic of one of the tallied columns for each cell, `stride` apart. */
CHECKED bool block_tally_statistic(const BlockTally *tally, size_t group, size_t column,
                                   Statistic statistic, Cell *cells, size_t stride, Error *err);
void block_tally_free(BlockTally *tally);
