/* Warns of a column that has one label in two letter cases, which every filter would take for two.
 */
#pragma once

#include "table/table.h"

/* Starts as {0}, and serves one table. */
typedef struct {
    size_t column_count;
    struct ColumnLabels *columns;
} Spelling;

/* Takes the table's next rows. */
void spelling_check(Spelling *spelling, const Table *table);
void spelling_free(Spelling *spelling);
