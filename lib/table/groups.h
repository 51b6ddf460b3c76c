/* Rows grouped by the values of some columns, in order of first appearance. */
#pragma once

#include "base/dictionary.h"
#include "table/case_watch.h"
#include "table/table.h"

typedef struct {
    size_t column_count; /* with none, all rows are one group */
    size_t *columns;
    CaseWatch *cases; /* one for each column */
    Column clashing;  /* the name and clash of one that has that; zeroed until then */
    Dictionary keys;
    uint64_t *key;    /* of the row asked about last */
    size_t latest;    /* its group */
    uint32_t *recent; /* for each hash of a key, the group that last had it */
} Groups;

/* The rows of each group: those of group g are rows[starts[g]] up to rows[starts[g + 1]]. */
typedef struct {
    size_t count;
    size_t *starts;
    size_t *rows;
} Partition;

/* Fails if the column has a clash, so that its numbers cannot tell rows apart. */
CHECKED bool column_check_clash(const Column *column, Error *err);

CHECKED bool groups_init(Groups *groups, const Table *table, const Names *columns, Error *err);
void groups_free(Groups *groups);

/* The row's group. Numbers hold from batch to batch; a new group gets the former count. */
size_t groups_of_row(Groups *groups, const Table *table, size_t row);
enum { GROUPED_AT_ONCE = 256 };
/* The same for up to that many rows, and faster where their groups follow no pattern. */
void groups_of_rows(Groups *groups, const Table *table, size_t first, size_t count,
                    uint32_t *numbers);
/* Finds the group among `keys`, from another table, whose values are those of this row. `own`
 * groups `table` by the like-named columns. */
bool groups_find_row(const Groups *keys, Groups *own, const Table *table, size_t row, size_t *key);
/* How many rows, from `row` on and at most `most`, are in the same group without a break. */
size_t groups_extent(const Groups *groups, const Table *table, size_t row, size_t most);
size_t groups_count(const Groups *groups);
/* Fails past MAX_GROUPS, or if a column's clash has joined two groups. Whoever keeps something for
 * each group asks at least once a batch. */
CHECKED bool groups_check_count(const Groups *groups, Error *err);
Partition groups_partition(Groups *groups, const Table *table);
void partition_free(Partition *partition);

/* A group's values, one for each grouping column. */
const Cell *groups_cells(const Groups *groups, size_t group);
/* Makes the grouping columns of `table` the first columns of the empty `result`. */
void groups_start_result(const Groups *groups, const Table *table, Table *result);
/* Adds a row to such a result with the group's values filled in, and returns its index. */
size_t groups_add_result_row(const Groups *groups, size_t group, Table *result);
/* "bird=P1, session=3", for messages. */
const char *groups_describe(const Groups *groups, const Table *table, size_t group);
