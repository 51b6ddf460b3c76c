/* --join: brings the columns of one table onto the rows of another, by the values of keys. */
#pragma once

#include "stream/stage.h"
#include "table/groups.h"

/* Starts as {0}. */
typedef struct {
    const char *name;
    const Table *other;
    Groups partners; /* the number of each key is that of its row in `other` */
    size_t *key_columns;
    AxisSet along; /* of those columns together */
    Table keys;    /* those columns, for the rows being joined */
    Groups own;
    size_t first_added;
    size_t row_count;
    size_t unmatched;
} Join;

/* Adds each column of `other`, apart from the --by keys, to `table` as NAME.COLUMN. Two rows of
 * `other` with one key are an error. */
CHECKED bool join_start(Join *join, const Stage *stage, Table *table, const Table *other,
                        const char *name, Error *err);
/* Fills those columns in. A row without a partner gets missing values. */
CHECKED bool join_rows(Join *join, Table *table, Error *err);
/* Warns if any row had no partner. */
void join_report(const Join *join);
void join_free(Join *join);
