/* Turns the records of a text table or a worksheet into the rows of `trials`. Titles, empty rows,
 * repeats of the header and closing notes are left out. */
#pragma once

#include "base/buffer.h"
#include "base/decimal.h"
#include "formats/reader.h"
#include "formats/records/footer.h"

/* Starts as {0}, with the first three given. */
typedef struct {
    Reader *reader;
    DecimalMark decimal; /* while it is unknown, the first field that shows it settles it */
    char separator;

    Stream *trials;
    size_t first_line; /* of the data */
    size_t latest_line;
    Cell *row;
    ColumnSpellings **spellings; /* of each column */
    bool *grouped; /* for each column: its numbers set thousands apart, as 1,234.5 shows */
    Buffer field;
    Footer footer;
    const bool *merged; /* NULL, or for each column: the next record shares the cell above */
    bool warned_of_short_row;
} RecordRows;

/* Catalogues the table, with the columns that the sample shows. */
CHECKED bool record_rows_start(RecordRows *rows, const RecordSample *sample, Error *err);
/* A RecordTaker, for every record from the first on. Errors name the line, and not the file. */
CHECKED bool record_rows_add(void *rows, const Record *record, Error *err);
/* Warns of what was held back. */
void record_rows_finish(const RecordRows *rows);
/* The rows that have been added since the table was last emptied, or CLOSE if there are none. */
Frame record_rows_frame(RecordRows *rows);
void record_rows_free(RecordRows *rows);

/* The rest is for a reader that adds plain rows to the table itself. */

/* The meaning of a field that has no spaces around it. */
Cell record_rows_cell(RecordRows *rows, size_t column, const char *text, size_t size);
/* The same, if it is plainly a number. */
static inline bool record_rows_number(RecordRows *rows, size_t column, const char *text,
                                      size_t size, Cell *cell) {
    if (rows->decimal == DECIMAL_UNKNOWN ||
        !decimal_read(text, size, rows->decimal == DECIMAL_COMMA ? ',' : '.', cell)) {
        return false;
    }
    *cell = spellings_note(rows->spellings[column], text, size, *cell);
    return true;
}
/* Whether any whole row that starts with this label, or with a blank, is data. */
bool record_rows_is_plain_start(const RecordRows *rows, Cell first);
