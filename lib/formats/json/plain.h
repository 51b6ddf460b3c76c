/* The usual line of a long log, read without building a document, which takes ten times as long. */
#pragma once

#include "formats/spellings.h"
#include "table/table.h"

/* Fills in a cell for each column, if the line is an object with just those keys in their order,
 * and its values are numbers, null, true, false, or ASCII strings without escapes. False for any
 * other line, right or wrong. */
bool json_plain_row(const Table *table, Spellings *spellings, const char *line, size_t size,
                    Cell *cells);

/* A string, less the spaces around it, as a cell of a text table would be read in this column. */
Cell json_string_cell(const Table *table, size_t column, Spellings *spellings, const char *text,
                      size_t size);
