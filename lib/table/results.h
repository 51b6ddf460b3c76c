/* A result table: the grouping columns, and then named cells.
 *
 * A program has one function that puts a row's cells in order. Given the row from results_heading,
 * whose cells do not matter, it names the columns; given one from results_add_row, it fills it. */
#pragma once

#include "base/scalar.h"
#include "table/groups.h"

typedef struct {
    Table *table;
    size_t key_count; /* of grouping columns */
    bool is_heading;
    AxisSet along;     /* in a heading: the axes of the columns that are put from now on */
    size_t column;     /* the next to be filled */
    size_t index;      /* of the cell to fill in each column */
    const char *clash; /* a name that the heading has met twice */
} ResultRow;

/* Starts the empty `result` with the grouping columns of `input`. */
ResultRow results_heading(Table *result, const Groups *groups, const Table *input);
/* Once the heading is complete: refuses a name that occurs twice in it. */
CHECKED bool results_check(const ResultRow *heading, Error *err);
/* A new row, with the group's values filled in. */
ResultRow results_add_row(Table *result, const Groups *groups, size_t group);

/* Along axes the first keeps a number as a float, and the second keeps a double or a label. */
void result_put(ResultRow *row, const char *name, Cell cell);
void result_put_exact(ResultRow *row, const char *name, Cell cell);
/* A label from a text that never changes, such as a status. */
void result_put_word(ResultRow *row, const char *name, const char *word);
/* As NAME_low and NAME_high. */
void result_put_interval(ResultRow *row, const char *name, Interval interval);
bool result_groups_by(const ResultRow *row, const char *name);

/* For a result that is filled by column. Refuses a name that it has already. */
CHECKED bool results_add_column(Table *result, const char *name, const char *unit, Error *err);
