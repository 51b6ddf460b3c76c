/* Catches a forgotten --by: a column such as `subject` that changes within what is being taken for
 * one learner. */
#pragma once

#include "table/table.h"

typedef struct {
    size_t column;
    size_t doubt; /* how many more times in a row it must repeat to count as naming a subject */
} Identity;

typedef struct {
    size_t count;
    Identity *items;
    bool is_grouped;
    Cell *latest; /* by group, then item */
    size_t group_count;
    size_t capacity;
} Identities;

/* Watches the columns with such names. `is_grouped` says whether there is a --by. */
Identities identities_of(const Table *table, bool is_grouped);
/* Stops watching a column that the user has accounted for. Called before the first row. */
void identities_excuse(Identities *identities, size_t column);
/* `is_fresh` says whether the learner of the row's group starts afresh there. */
CHECKED bool identities_check(Identities *identities, const Table *table, size_t row, size_t group,
                              bool is_fresh, Error *err);
/* Whether repeats are still being counted, so that every row must be checked. */
bool identities_in_doubt(const Identities *identities);
/* Otherwise, how many rows from `row` on, and at most `most`, the check of that row stands for. */
size_t identities_extent(const Identities *identities, const Table *table, size_t row, size_t most);
void identities_free(Identities *identities);
