/* JSON objects, one to a line, as rows of the tables in a catalogue. */
#pragma once

#include "base/buffer.h"
#include "formats/reader.h"

/* Starts as {0}, with the reader given. */
typedef struct {
    Reader *reader;
    bool widens;     /* no table has been declared, so that any can still gain columns */
    bool one_table;  /* there may be no table but `trials` */
    Stream *given;   /* the table whose rows went out last */
    Names late_keys; /* that have been warned of */
    Buffer text;
    Cell *cells;
    size_t cell_capacity;
} JsonRows;

/* Gives `trials` the columns that the options name, if they do. */
void json_rows_start(JsonRows *rows);
/* Adds a line's row to the table that its key "table" names, or to `trials`. A key that is no
 * column of a declared table goes to the table `extras`. A blank line adds nothing. */
CHECKED bool json_rows_add(JsonRows *rows, const char *line, size_t size, Error *err);
/* The rows of one table that have been added since it last gave any. False when none has. */
bool json_rows_next(JsonRows *rows, Frame *frame);
void json_rows_free(JsonRows *rows);
