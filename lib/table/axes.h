/* Tables with axes, such as a time-frequency map for each trial.
 *
 * Such a table has a row for each trial, and each row has a block: a cell for each combination of
 * the axes' values, with the last axis running fastest. A column varies `along` some of the axes,
 * and has table_width(table, along) values in each row, in that same order:
 *
 *     trial, reward    along nothing: plain `cells`, one for each row
 *     channel, lag     STORED_AXIS
 *     power            along every axis, as `floats`
 *     baseline         along channel and frequency only
 *
 * Users see the long table, with a row for each cell of each block that is not `absent`. The
 * functions of table.h that add, keep, append and drop rows work on whole blocks. */
#pragma once

#include "table/table.h"

/* Adds the next axis and a column that shows it, before the table has rows. Returns its bit. */
AxisSet table_add_axis(Table *table, const char *name, const char *unit, const Cell *values,
                       size_t size);
/* The two halves of that, for a table whose columns are not in the order of its axes. */
AxisSet table_declare_axis(Table *table, const Axis *model);
size_t table_show_axis(Table *table, size_t axis);

/* Each adds a column and returns its index. Along no axis, it is a plain column of cells. */
size_t table_add_floats(Table *table, const char *name, const char *unit, AxisSet along);
/* Double precision, or labels. */
size_t table_add_cells(Table *table, const char *name, const char *unit, AxisSet along);
/* One of at most 256 fixed values, such as a status. New rows have the first. */
size_t table_add_codes(Table *table, const char *name, const Cell *levels, size_t level_count,
                       AxisSet along);

/* Gives the empty `table` the axes and the columns of `model`, stored alike. */
void table_add_layout_of(Table *table, const Table *model);
/* Refuses axes that are empty or past the limits. Call it before adding rows. */
CHECKED bool table_check_axes(const Table *table, Error *err);

/* The most bytes that a row takes, with its flags of absence. */
size_t table_block_bytes(const Table *table);

/* The axis that a STORED_AXIS column shows. */
static inline size_t column_axis(const Column *column) {
    return (size_t)__builtin_ctz(column->along);
}

/* Whether its values are numbers, each above the one before. */
bool axis_ascends(const Axis *axis);
/* "channel, frequency, lag", for a message. */
const char *table_axis_names(const Table *table, AxisSet axes);
/* Cell `index` of a block over the axes `over`, as an index into a block over fewer, `along`. */
size_t table_project(const Table *table, AxisSet over, size_t index, AxisSet along);

/* Writes a column as if it varied along `over`, which includes its own axes. `first` and `count`
 * are positions among the row_count x table_width(table, over) values. Absent cells are included.
 */
void table_read(const Table *table, size_t column, AxisSet over, size_t first, size_t count,
                Cell *cells);
/* The same for several columns, which replace the rows of the plain table `chosen`. */
void table_read_columns(const Table *table, const size_t *columns, AxisSet over, size_t first,
                        size_t count, Table *chosen);
/* Refuses a column that holds a label. */
CHECKED bool table_check_numbers(const Table *table, size_t column, Error *err);
/* A row's whole block of any column, NAN where missing or absent. It points into the table if it
 * can, and otherwise into `scratch`, which has room for table_block_size values. */
const float *table_block(const Table *table, size_t column, size_t row, float *scratch);

/* Keeps what is flagged, given a flag for each cell of each row's block over the axes `over`. Other
 * cells become absent, and a row with no flag set is dropped. */
void table_keep_cells(Table *table, AxisSet over, const bool *flags);

/* How many rows the long table has. */
size_t table_long_rows(const Table *table);
/* Adds rows of the long table to `rows`, whose first columns are those of `table`, but plain: one
 * for each cell that is not absent among the `count` from position `first`. */
void table_expand(const Table *table, size_t first, size_t count, Table *rows);
/* The same for all its cells, unless they are too many to hold. */
CHECKED bool table_expand_all(const Table *table, Table *rows, Error *err);
/* The same, a cache-sized piece a call. `position` starts at 0. False when none is left. */
bool table_expand_next(const Table *table, size_t *position, Table *rows);
