/* The columns that a test needs, kept for each --by group while the table flows on. */
#pragma once

#include "table/groups.h"

/* A record is a row's kept cells, after the numbers of its unit, its level and its part of a trial.
 */
typedef struct {
    size_t count;
    size_t width;
    size_t capacity;
    Cell *cells; /* one record after another */
} Records;

enum { RECORD_UNIT, RECORD_LEVEL, RECORD_PART, RECORD_FIRST_CELL };

typedef struct {
    Groups groups;
    Groups units;
    Groups parts;    /* by the columns with which bandpower tells a trial's rows apart */
    Names names;     /* of the kept columns, as the table spells them */
    size_t *columns; /* where each is in the table */
    Records *records;
    size_t group_count;
    size_t capacity;
} Collection;

CHECKED bool collection_init(Collection *collection, const Table *table, const Names *by,
                             const Names *unit, Error *err);
void collection_free(Collection *collection);

/* Keeps more columns, before any row is added. `place` is set to the first one's in a record. */
CHECKED bool collection_keep(Collection *collection, const Table *table, const Names *names,
                             size_t *place, Error *err);
/* The name of the column at a place in the records, as a label. */
Cell collection_name(const Collection *collection, size_t place);

/* Refuses a batch of rows with a label in any kept column. */
CHECKED bool collection_check(const Collection *collection, const Table *table, Error *err);
/* Adds the row's record and returns its group. Only a contrast has levels other than 0. */
size_t collection_add(Collection *collection, const Table *table, size_t row, size_t level);

static inline const Cell *records_at(const Records *records, size_t index) {
    return records->cells + index * records->width;
}

/* Whether the records go through the same several parts again and again. Such rows come in blocks,
 * a block to a trial, which the shift test would cut across and take for an effect. */
bool records_repeat_trials(const Records *records);
#define REPEATED_TRIALS "each trial has several rows: give channel and lag and frequency to --by"

/* A copy with each unit's records together, in their order, and without those that lack a unit. */
Records records_by_unit(const Records *records);
/* Takes the first unit's records off `rest`, a view of such a copy. */
Records records_next_unit(Records *rest);
void records_free(Records *records);
