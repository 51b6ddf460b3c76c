/* Rows of named columns, stored by column. A Table starts as {0}. */
#pragma once

#include "base/error.h"
#include "base/text.h"
#include "table/cell.h"

/* The column that says which clock a row's times are on. Without it every row is on clock 1;
 * where it is missing, the row's clock is ambiguous. */
#define CLOCK_COLUMN "clock_id"

typedef struct {
    const char *name; /* interned */
    const char *unit; /* interned; "" when there is none */
    Cell *cells;      /* moves when rows are added */
} Column;

typedef struct {
    size_t column_count;
    Column *columns; /* moves when columns are added */
    size_t column_capacity;
    size_t row_count;
    size_t capacity;
    size_t rows_before; /* in earlier batches of the same stream */
    size_t *kept;       /* where each row stood before table_keep; NULL without it */
} Table;

/* Both fill the new cells with missing values, and return the index of the first new one. */
size_t table_add_column(Table *table, const char *name, const char *unit);
size_t table_add_rows(Table *table, size_t count);
/* Adds rows, and leaves their cells in the first `unset_columns` for the caller to fill. */
size_t table_extend(Table *table, size_t count, size_t unset_columns);
/* Adds one row, given a cell for each column. */
void table_add_row(Table *table, const Cell *cells);
/* Adds columns with one unit, given their names as "a,b,c". */
void table_add_columns(Table *table, const char *names, const char *unit);
/* Gives `table` the columns of `model`, after its own. */
void table_add_columns_of(Table *table, const Table *model);
/* Adds rows of `source`, whose columns are the first columns of `table`. */
void table_append(Table *table, const Table *source, size_t first, size_t count);

/* Removes the first `count` rows, which then count among rows_before. */
void table_drop_rows(Table *table, size_t count);
/* Keeps the rows whose flag is set. Messages still give each row's former number. */
void table_keep(Table *table, const bool *flags);
void table_free(Table *table);

/* Finds a column by its exact name or, failing that, in any letter case. `column` may be NULL. */
bool table_has(const Table *table, const char *name, size_t *column);
bool table_has_exactly(const Table *table, const char *name, size_t *column);
/* As table_has, with an error that lists the known columns. */
CHECKED bool table_find(const Table *table, const char *name, size_t *column, Error *err);
/* "a, b, c", for a message. */
const char *table_column_names(const Table *table);
/* A row's cell in the named column, or `otherwise` when there is no such column. */
Cell table_cell_or(const Table *table, const char *name, size_t row, Cell otherwise);
/* A column's cells as numbers, NAN where missing. NULL, naming the row, if it holds a label. */
CHECKED const double *table_numbers(const Table *table, size_t column, Error *err);

/* The row's number in its stream, from 1, for messages. */
size_t table_row_number(const Table *table, size_t row);
