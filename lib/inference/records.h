/* The columns that a test needs, kept for each --by group while the table flows on. */
#pragma once

#include "base/spill.h"
#include "inference/parts.h"
#include "inference/repeats.h"

/* A record has a row's unit, its group of the --across columns, its session, trial and level, and
 * then a place for each kept column. For a column of blocks, that holds their offset in the spill.
 */
enum { PLACE_UNIT, PLACE_ACROSS, PLACE_SESSION, PLACE_TRIAL, PLACE_LEVEL, PLACE_FIRST_KEPT };

/* The unit of a row in which a cell that names it is missing. It sorts last. */
#define NO_UNIT 4294967295.0
#define NO_COLUMN SIZE_MAX

typedef struct {
    size_t count;
    size_t capacity;
    Cell *cells;       /* one record after another */
    size_t unit_count; /* units are numbered within their group */
} Records;

typedef struct {
    const char *name; /* as the table spells it */
    size_t column;
    bool takes_labels;
    bool is_block;
} KeptColumn;

typedef struct {
    const Inference *inference;
    Parts parts;
    CellGrid grid;
    uint32_t *sources; /* with blocks: each cell's index in the table's */
    uint32_t *cells;   /* with --across, once complete: the cell of each of its groups */
    Groups groups;
    Groups units;
    Groups across;
    Dictionary group_units; /* the pairs of a group and a unit that have occurred */
    size_t *unit_numbers;   /* of those */
    size_t unit_capacity;
    size_t rows_without_unit;
    size_t session_column; /* NO_COLUMN for none */
    size_t trial_column;   /* likewise, and where the order of the rows does not matter */
    Repeats repeats;       /* which watches no column unless the rows are said to be independent */
    size_t x_place;
    KeptColumn *kept;
    size_t width; /* of a record */
    Records *records;
    size_t group_count;
    size_t capacity;
    Spill spill; /* blocks of floats, in the grid's order */
    float *scratch;
    Table long_rows;
} Collection;

/* Keeps uses->kept from PLACE_FIRST_KEPT on. The last `label_count` of them may hold labels. */
CHECKED bool collection_init(Collection *collection, const Table *table, const ColumnUses *uses,
                             size_t label_count, const Inference *inference, Error *err);
void collection_free(Collection *collection);

static inline const KeptColumn *collection_kept(const Collection *collection, size_t place) {
    return &collection->kept[place - PLACE_FIRST_KEPT];
}

/* Takes a batch of rows, as it came or a piece of its long table at a time. */
typedef bool (*RowsStep)(void *context, const Table *rows, Error *err);
/* Refuses labels where numbers are needed, and hands the rows to a step that adds them. */
CHECKED bool collection_read(Collection *collection, const Table *table, RowsStep step,
                             void *context, Error *err);
/* Adds a row's record, and sets `group`, which may be NULL. Only a contrast has levels but 0. */
CHECKED bool collection_add(Collection *collection, const Table *rows, size_t row, size_t level,
                            size_t *group, Error *err);
/* After the last row: refuses rows that are plainly not as independent as they were said to be. */
CHECKED bool collection_check(const Collection *collection, const Table *table, Error *err);
/* Whether the grid has to wait for collection_complete, which follows the last row. */
bool collection_makes_axes(const Collection *collection);
CHECKED bool collection_complete(Collection *collection, const Table *table, Error *err);
