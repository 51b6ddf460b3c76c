/* Rows kept for later, each with its whole block. Beyond a few hundred MB they lie in a file. */
#pragma once

#include "base/buffer.h"
#include "base/spill.h"
#include "table/table.h"

/* Starts as {0}. */
typedef struct {
    Spill spill;
    size_t count;
    size_t capacity;
    uint64_t *ends; /* of each row in the spill */
    size_t column_count;
    Buffer record; /* room for a batch of records; its size stays 0 */
} HeldRows;

CHECKED bool held_rows_add(HeldRows *held, const Table *table, Error *err);
/* Replaces the rows of `table`, whose first columns are stored as those held were, with the next
 * batch. `order` lists the rows, or is NULL to take them as they came. `taken` counts from 0. */
CHECKED bool held_rows_next(HeldRows *held, const size_t *order, size_t *taken, Table *table,
                            Error *err);
void held_rows_free(HeldRows *held);
