/* Cells that are merged downwards, as an animal's name is over its trials. Only the top one has a
 * value, and a sheet lists them after all its rows. */
#pragma once

#include "formats/records/record.h"
#include "formats/xlsx/workbook.h"

typedef struct MergedRange MergedRange;

/* Starts as {0}, with the first three given. */
typedef struct {
    const Workbook *workbook;
    const Worksheet *sheet;
    size_t margin; /* as in SheetReader */
    size_t count;
    size_t capacity;
    MergedRange *ranges; /* by their top rows */
    size_t next;         /* the first that has not been reached */
    size_t *bottoms;     /* of the latest range in each column; NULL until the list is read */
    bool *flags;
} Merges;

/* Flags the blank fields of a record that share the cell of the row on `line_above`. Records come
 * in order, and the sheet's list is read when the first of them has a blank. */
CHECKED bool merges_find(Merges *merges, const Record *record, size_t width, size_t line_above,
                         const bool **flags, Error *err);
void merges_free(Merges *merges);
