/* Numbers that are really names. Animals 3.1 and 3.10, or 007 and 7, are read as one number, which
 * is right for a measurement and wrong for a column that is grouped by. So readers note each column
 * in which a number has two spellings, in one file or several, and grouping refuses it. */
#pragma once

#include "base/text.h"
#include "table/cell.h"

/* Of all the columns that have one name, in any letter case. */
typedef struct ColumnSpellings ColumnSpellings;

/* Starts as {0}. */
typedef struct {
    Names labelled; /* columns in which 007 becomes a label, such as animal_007 */
    Dictionary names;
    ColumnSpellings **columns;
} Spellings;

/* For a column of a table that has about `column_count`. NULL, which the next function accepts,
 * when `spellings` is NULL. */
ColumnSpellings *spellings_of(Spellings *spellings, const char *column, size_t column_count);
/* The cell to keep for this text, which has been read as `cell`. */
Cell spellings_note(ColumnSpellings *column, const char *text, size_t size, Cell cell);
/* Such as "3.1 and 3.10", interned; NULL while each number of the column has one spelling. */
const char *spellings_clash(const Spellings *spellings, const char *column);
void spellings_free(Spellings *spellings);
