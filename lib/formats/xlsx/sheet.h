/* The rows of a worksheet as records, with each cell as the text that a CSV file would have. */
#pragma once

#include "formats/records/record.h"
#include "formats/xlsx/workbook.h"

/* Starts as {0}, with the first five given. */
typedef struct {
    const Workbook *workbook;
    RecordTaker *take;
    void *context;
    DecimalMark decimal; /* that its numbers are given with */
    size_t margin;       /* empty columns on the left, which are left out */

    size_t width;                    /* shorter rows are padded to this with empty fields */
    XmlPart part;                    /* to be read on with xml_part_read */
    size_t leftmost;                 /* column that has had a value */
    size_t votes[DECIMAL_COMMA + 1]; /* of the numbers that were typed as text */
    Record record;
    bool in_cell;
    size_t column;
    char type[sizeof "inlineStr"];
    NumberStyle style;
    bool has_formula;
    bool has_value;
    RichText value;
} SheetReader;

CHECKED bool sheet_reader_open(SheetReader *sheet, const Worksheet *worksheet, Error *err);
void sheet_reader_close(SheetReader *sheet);

/* From 0, for a reference such as AB12. */
size_t sheet_column_of(const char *reference);
