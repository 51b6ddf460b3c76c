/* The usual object of a long log, read without building a document, which takes ten times as long.
 */
#pragma once

#include "formats/known_fields.h"
#include "formats/spellings.h"

typedef struct QuotedKey QuotedKey;

/* Starts as {0}, with the first given. */
typedef struct {
    Spellings *spellings;
    bool spans_lines; /* an object may have line ends in it */
    bool skims;       /* only the keys matter, and no row is added */
    KnownFields *known;
    size_t key_count;
    QuotedKey *keys; /* of each column */
    Cell *cells;
} PlainObjects;

/* Adds a row, if the text starts with an object whose keys are all columns, and whose values are
 * numbers, null, true, false, or ASCII strings without escapes. Unless it `spans_lines`, the object
 * must end its line. Returns the bytes used: 0 for any other text, right or wrong, and for an
 * object that ends close to `size`. */
size_t plain_object_read(PlainObjects *plain, Table *table, const char *text, size_t size);
void plain_objects_free(PlainObjects *plain);

/* A string, less the spaces around it, as a cell of a text table would be read in this column. */
Cell json_string_cell(const Table *table, size_t column, Spellings *spellings, const char *text,
                      size_t size);
