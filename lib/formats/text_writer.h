/* Text formats that are written a row at a time, so that a table can be of any length. */
#pragma once

#include "base/buffer.h"
#include "base/output.h"
#include "table/table.h"

typedef enum { ROWS_CSV, ROWS_TSV, ROWS_JSON, ROWS_NUL } RowFormat;

/* Starts with its format and output, and the rest zero. */
typedef struct {
    RowFormat format;
    Output *output;
    Buffer pending;
    const char **keys;      /* what precedes each column's cell */
    const char **spellings; /* of the labels met so far, by their interned number */
    size_t spelling_count;
} RowWriter;

/* Takes the columns, and writes the header where the format has one. */
CHECKED bool rows_start(RowWriter *writer, const Table *table, Error *err);
/* Adds one row to `pending`, and writes nothing. */
CHECKED bool rows_add(RowWriter *writer, const Table *table, size_t row, Error *err);
CHECKED bool rows_write(RowWriter *writer, const Table *table, Error *err);
CHECKED bool rows_flush(RowWriter *writer, Error *err);
void rows_free(RowWriter *writer);

/* All of the above, for a whole table. */
CHECKED bool csv_write_table(const Table *table, Output *output, Error *err);
