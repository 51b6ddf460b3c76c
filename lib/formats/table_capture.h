/* A table that is kept to its end, for a format that must know all of it. The blocks of a table
 * with axes wait in temporary files, which are then mapped, so that they can be paged out. */
#pragma once

#include "base/output.h"
#include "table/table.h"

/* Starts as {0}. */
typedef struct {
    Table layout;  /* of the table, with a column for each axis even if it showed none */
    Table own;     /* the columns that have one value a row */
    Output *files; /* for each column that varies along axes, and last for the absent flags */
    const Output *beside;
    Table whole; /* borrows from the rest */
} TableCapture;

/* The files lie beside that output. */
void table_capture_start(TableCapture *capture, const Table *table, const Output *beside);
/* Absent cells become missing, in the numbers that vary along every axis. */
CHECKED bool table_capture_add(TableCapture *capture, const Table *table, Error *err);
/* Sets `whole`. If any cell is absent, it gains a column of codes, `absent`, that has no levels. */
CHECKED bool table_capture_finish(TableCapture *capture, Error *err);
void table_capture_free(TableCapture *capture);

/* Gives back the memory that reading the blocks of a row, and of those before it, has taken. They
 * can still be read. */
void captured_release(const Table *table, const Column *column, size_t row);
/* All of a column's cells, each axis' values once. NULL for floats and codes. */
const Cell *captured_cells(const Table *table, const Column *column, size_t *count);
