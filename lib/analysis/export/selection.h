/* The columns and rows of one stream that --columns and --where ask for. A signal is seen as a
 * table of `time`, `clock_id` and its channels. */
#pragma once

#include "stream/inlet.h"
#include "table/expression.h"

/* Starts as {0}. */
typedef struct {
    Table all;
    Expression *where;
    size_t *picks; /* for each chosen column, its place in `all` */
    Table chosen;  /* its cells are those of `all` */

    const Signal *source; /* NULL for a table */
    Signal signal;        /* the chosen channels */
    size_t *channels;     /* the place of each in `source` */
    Block block;          /* the latest, with every channel */
    size_t clock_count;
    size_t next_row; /* of `all`, for selection_next_run */
    double *values;
    size_t value_capacity;
    char *samples;
    size_t sample_capacity;
} Selection;

/* `declaration` is a SIGNAL or TABLE frame. `where` may be NULL. */
CHECKED bool selection_start(Selection *selection, const Frame *declaration, const Names *columns,
                             const char *where, Error *err);
void selection_free(Selection *selection);

/* Both put the wanted rows in `chosen`; a block's only if `as_rows`, since that costs time. */
CHECKED bool selection_take_rows(Selection *selection, Inlet *inlet, Error *err);
CHECKED bool selection_take_block(Selection *selection, const Block *block, bool as_rows,
                                  Error *err);
/* The next unbroken run of the block's wanted rows, as a block of `signal`. False at the end. */
bool selection_next_run(Selection *selection, Block *run);
