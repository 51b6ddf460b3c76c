/* Numbers that are really names. Animals 3.1 and 3.10, or 007 and 7, are read as one number, which
 * is right for a measurement and wrong for a column that is grouped by. So readers note each column
 * in which a number has two spellings, in one file or several, and grouping refuses it.
 * A stream lists the padded spellings of a column with few values, so that this still works when
 * sessions are saved one by one and joined later. */
#pragma once

#include "table/table.h"

enum {
    LONGEST_SPELLING = 15, /* a number with more characters is a measurement */
    MOST_LISTED = 256,     /* values of a column whose padded spellings are listed */
};

typedef char Spelling[LONGEST_SPELLING + 1];

/* Of all the columns that have one name, in any letter case. */
typedef struct {
    const char *prefix; /* of its labels; NULL when numbers stay numbers */
    const char *clash;  /* both as in Column */
    const char *padded;
    size_t room; /* for more values */
    Dictionary values;
    size_t capacity;
    Spelling *first; /* of each value */
} ColumnSpellings;

/* Starts as {0}. */
typedef struct {
    Names labelled; /* columns in which 007 becomes a label, such as animal_007 */
    Dictionary names;
    ColumnSpellings **columns;
} Spellings;

/* For a column of a table that has about `column_count`. NULL, which the next function accepts,
 * when `spellings` is NULL. */
ColumnSpellings *spellings_of(Spellings *spellings, const char *column, size_t column_count);
Cell spellings_note_number(ColumnSpellings *column, const char *text, size_t size, Cell cell);
/* The cell to keep for this text, which has been read as `cell`. */
static inline Cell spellings_note(ColumnSpellings *column, const char *text, size_t size,
                                  Cell cell) {
    const bool matters = column != NULL && cell_is_number(cell) &&
                         (column->prefix != NULL || (column->room > 0 && size <= LONGEST_SPELLING));
    return matters ? spellings_note_number(column, text, size, cell) : cell;
}
/* Notes a number of a saved stream, whose column had this list of padded spellings. */
void spellings_note_saved(ColumnSpellings *column, const char *padded, Cell number);
/* Gives the column what has been found under this name. */
void spellings_mark(const Spellings *spellings, const char *name, Column *column);
void spellings_free(Spellings *spellings);
