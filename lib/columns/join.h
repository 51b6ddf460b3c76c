/* Brings the columns of one table onto the rows of another, by the values of key columns. */
#pragma once

#include "stream/stage.h"
#include "table/groups.h"

/* Finds the group among `keys`, from another table, whose values are those of this row. `own`
 * groups `table` by the like-named columns. */
bool join_find_key(const Groups *keys, Groups *own, const Table *table, size_t row, size_t *key);

/* Adds each column of `other`, apart from the --by keys, as NAME.COLUMN. A row without a partner
 * gets missing values; two rows of `other` with one key are an error. */
CHECKED bool join_tables(const Stage *stage, Table *table, const Table *other, const char *name,
                         Error *err);
