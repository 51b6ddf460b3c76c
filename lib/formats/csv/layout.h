/* Works out from the start of a text table how it is laid out. */
#pragma once

#include "formats/csv/records.h"
#include "formats/locale_numbers.h"
#include "formats/reader.h"

typedef struct {
    Dialect dialect;
    DecimalMark decimal;
    size_t first_line; /* of the data */
} CsvLayout;

/* Gives the empty `table` its columns. `whole` says that nothing follows the text. */
CHECKED bool layout_find(CsvLayout *layout, const Reader *reader, const char *text, size_t size,
                         bool whole, Table *table, Error *err);
