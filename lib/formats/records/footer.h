/* Tells the totals, means and notes that people put under a table from its rows. */
#pragma once

#include "formats/records/record.h"
#include "table/table.h"

/* Starts as {0}. */
typedef struct {
    Table held;  /* rows that are not data if nothing follows them */
    size_t line; /* of the first of those */
    size_t summed_rows;
    double *sums; /* of each column's numbers in those rows */
    size_t *counts;
    bool first_has_blanks;
    bool statistics_are_data; /* a row that names one has been followed by data */
} Footer;

void footer_start(Footer *footer, const Table *table);
/* Adds a row to the table, after any that were held, or else holds it. `apart` says that it follows
 * an empty line. */
void footer_add_row(Footer *footer, Table *table, const Record *record, const Cell *cells,
                    bool apart);
/* Is called before the table's rows are dropped. */
void footer_sum_rows(Footer *footer, const Table *table);
/* Whether a whole row that starts with this label, or with a blank, has to be judged here. */
bool footer_could_start(const Footer *footer, Cell first);
void footer_free(Footer *footer);
