/* Rows of named columns, stored by column. A Table starts as {0}.
 *
 * Only code that asks for it is given a table with axes, which table/axes.h describes. In any other
 * table, each column is a plain array of `cells`. */
#pragma once

#include "base/error.h"
#include "base/text.h"
#include "table/cell.h"

/* The column that says which clock a row's times are on. Without it every row is on clock 1;
 * where it is missing, the row's clock is ambiguous. */
#define CLOCK_COLUMN "clock_id"

#define PADDED_UNKNOWN "*"

typedef struct {
    const char *name; /* interned */
    const char *unit; /* interned */
    size_t size;
    Cell *values; /* owned */
} Axis;

/* Bit a stands for a table's axis a. */
typedef unsigned AxisSet;

typedef enum {
    STORED_CELLS,
    STORED_FLOATS,
    STORED_CODES, /* a byte each, which counts into the column's levels */
    STORED_AXIS,  /* nothing is stored: the column shows the one axis that it runs along */
} Storage;

typedef struct {
    const char *name; /* interned */
    const char *unit; /* interned; "" when there is none */
    union {           /* moves when rows are added */
        Cell *cells;
        float *floats;
        uint8_t *codes;
    };
    Storage storage;
    AxisSet along; /* the axes along which it varies within a row */
    size_t level_count;
    Cell *levels; /* owned */
    bool is_axis; /* it tells the parts of a trial apart, even once expanded into plain rows */
    /* Two spellings that were read as one number, as "3.1 and 3.10", interned; or NULL. It may be
     * set with any batch, and forbids grouping by the column. */
    const char *clash;
    /* The spellings so far that its numbers do not show, as "007 3.10 ", interned; or NULL. It may
     * grow with any batch, and becomes PADDED_UNKNOWN in a column with many values. */
    const char *padded;
} Column;

typedef struct {
    size_t column_count;
    Column *columns; /* moves when columns are added */
    size_t column_capacity;
    size_t row_count;
    size_t capacity;
    size_t rows_before; /* in earlier batches of the same stream */
    size_t *kept;       /* where each row stood before table_keep; NULL without it */
    size_t axis_count;
    Axis *axes;      /* owned */
    uint8_t *absent; /* NULL, or for each cell of each row's block: nonzero if it was left out */
} Table;

/* Describes a plain column for the same values. */
static inline Column column_plain(const Column *column) {
    return (Column){.name = column->name, .unit = column->unit, .is_axis = column->is_axis};
}

/* For a column that takes values from another. */
static inline void column_inherit_spellings(Column *column, const Column *from) {
    column->clash = column->clash ? column->clash : from->clash;
    column->padded = from->padded ? from->padded : column->padded;
}

/* For the caller to free. */
Cell *cells_copy(const Cell *cells, size_t count);

/* Both fill the new cells with missing values, and return the index of the first new one. */
size_t table_add_column(Table *table, const char *name, const char *unit);
size_t table_add_rows(Table *table, size_t count);
/* Adds rows, and leaves their cells in the first `unset_columns` for the caller to fill. */
size_t table_extend(Table *table, size_t count, size_t unset_columns);
/* Adds one row, given a cell for each column. */
void table_add_row(Table *table, const Cell *cells);
/* Adds columns with one unit, given their names as "a,b,c". */
void table_add_columns(Table *table, const char *names, const char *unit);
/* Adds a column that is described and stored like `model`. The table has the axes for it. */
size_t table_add_column_like(Table *table, const Column *model);
/* Changes how a column is stored, in a table that has no rows. It cannot be given levels so. */
void table_store_column(Table *table, size_t column, Storage storage, AxisSet along);
/* Gives `table` the columns of `model`, after its own, as plain columns. */
void table_add_columns_of(Table *table, const Table *model);
/* Adds rows of `source`, whose columns are the first columns of `table`. */
void table_append(Table *table, const Table *source, size_t first, size_t count);

/* A row's flags among `absent`, which are made if the table has none. */
uint8_t *table_absent(Table *table, size_t row);

/* Removes the first `count` rows, which then count among rows_before. */
void table_drop_rows(Table *table, size_t count);
/* Keeps the rows whose flag is set. Messages still give each row's former number. */
void table_keep(Table *table, const bool *flags);
void table_free(Table *table);

/* Finds a column by its exact name or, failing that, in any letter case. `column` may be NULL. */
bool table_has(const Table *table, const char *name, size_t *column);
bool table_has_exactly(const Table *table, const char *name, size_t *column);
/* For a name that a user gave: as table_has, but `rpe` also finds a joined `trials.rpe`. */
bool table_means(const Table *table, const char *name, size_t *column);
/* The same, with an error that lists the known columns. */
CHECKED bool table_find(const Table *table, const char *name, size_t *column, Error *err);
/* "a, b, c", for a message. */
const char *table_column_names(const Table *table);
/* A row's cell in the named column, or `otherwise` when there is no such column. */
Cell table_cell_or(const Table *table, const char *name, size_t row, Cell otherwise);
/* A column's cells as numbers, NAN where missing. NULL, naming the row, if it holds a label. */
CHECKED const double *table_numbers(const Table *table, size_t column, Error *err);

/* The product of the sizes of these axes: how many values a column along them has in a row. */
size_t table_width(const Table *table, AxisSet along);
/* The bytes that a column takes in each row. */
size_t table_row_bytes(const Table *table, const Column *column);

static inline AxisSet table_all_axes(const Table *table) {
    return (1U << table->axis_count) - 1;
}

/* The cells in a row's block: 1 without axes. */
static inline size_t table_block_size(const Table *table) {
    return table_width(table, table_all_axes(table));
}

/* The row's number in its stream, from 1, for messages. */
size_t table_row_number(const Table *table, size_t row);
