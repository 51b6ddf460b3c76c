/* An accumulator for each group of rows and each of some columns of values. */
#pragma once

#include "summarize/accumulator.h"
#include "table/groups.h"

typedef struct {
    Groups groups;
    Table keys; /* the grouping columns, with a row for each group */
    size_t width;
    bool keeps_values;
    Accumulator *accumulators; /* `width` for each group */
    size_t capacity;
} Tally;

CHECKED bool tally_init(Tally *tally, const Table *table, const Names *by, size_t width,
                        bool keeps_values, Error *err);
/* `table` gives the rows' groups, and `values` has `width` columns as long as it. */
void tally_add(Tally *tally, const Table *table, const double *const *values);
/* Adds the mean of each group of `parts`, whose first `key_count` keys are those of `tally`. One
 * with any of its other keys missing counts as a missing value. */
void tally_add_means(Tally *tally, const Tally *parts, size_t key_count);
void tally_free(Tally *tally);

static inline Accumulator *tally_at(const Tally *tally, size_t group, size_t column) {
    return &tally->accumulators[group * tally->width + column];
}
