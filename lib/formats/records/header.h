/* Finds the names of a table's columns among its first records, under any titles and notes. */
#pragma once

#include "formats/reader.h"
#include "formats/records/record.h"

/* Gives the empty `table` its columns, and tells on which line its rows start. */
CHECKED bool header_find(const Reader *reader, const RecordSample *sample, DecimalMark decimal,
                         Table *table, size_t *first_line, Error *err);
