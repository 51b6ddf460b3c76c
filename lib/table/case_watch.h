/* Warns of a column that has one label in two letter cases, which every filter would take for two.
 */
#pragma once

#include "table/table.h"

/* Starts as {0}, and serves one table. */
typedef struct {
    size_t column_count;
    struct ColumnLabels *columns;
} CaseWatch;

/* Takes the table's next rows. */
void case_watch_add(CaseWatch *watch, const Table *table);
void case_watch_free(CaseWatch *watch);
