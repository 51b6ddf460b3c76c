/* JSON objects, as rows of the tables in a catalogue. */
#pragma once

#include "base/buffer.h"
#include "formats/json/plain.h"
#include "formats/reader.h"

/* Starts as {0}. */
typedef struct {
    Reader *reader;
    bool widens;     /* no table has been declared, so that any can still gain columns */
    bool one_table;  /* there may be no table but `trials` */
    Stream *given;   /* the table whose rows went out last */
    Stream *oldest;  /* live: the table of the row that has waited longest */
    bool mixed;      /* live: a row of another table has come after it */
    Names late_keys; /* that have been warned of */
    Buffer text;
    Stream *trials; /* once there is that table */
    PlainObjects plain;
} JsonRows;

/* Whether a source starts with these marks, with any space between them. */
bool json_opens_with(const unsigned char *head, size_t size, const char *marks,
                     const ReadOptions *options);

/* Gives `trials` the columns that the options name, if they do. */
void json_rows_start(JsonRows *rows, Reader *reader);
/* Reads a finished file through the reader's `next`, to give each key a column, and rewinds it. */
CHECKED bool json_rows_find_keys(JsonRows *rows, Error *err);
/* Tells the reader what tables it has, once there has been a row. */
CHECKED bool json_rows_describe(const JsonRows *rows, Error *err);
/* Adds a line's row to the table that its key "table" names, or to `trials`. A key that is no
 * column of a declared table goes to the table `extras`. A blank line adds nothing. */
CHECKED bool json_rows_add(JsonRows *rows, const char *line, size_t size, Error *err);
/* The quick way, for a plain row of `trials`. Returns the bytes used, as plain_object_read does. */
size_t json_rows_add_plain(JsonRows *rows, const Input *input);
/* Whether the rows that wait must be taken before another is added: they make a batch or, live,
 * would otherwise lose their order from table to table. */
bool json_rows_are_due(const JsonRows *rows);
/* The rows of one table that have been added since it last gave any. False when none has. */
bool json_rows_next(JsonRows *rows, Frame *frame);
void json_rows_free(JsonRows *rows);
