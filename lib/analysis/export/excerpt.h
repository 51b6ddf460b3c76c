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
    size_t next_row; /* of `all`, for excerpt_next_run */
    double *values;
    size_t value_capacity;
    char *samples;
    size_t sample_capacity;
} Excerpt;

/* `declaration` is a SIGNAL or TABLE frame. `where` may be NULL. */
CHECKED bool excerpt_start(Excerpt *excerpt, const Frame *declaration, const Names *columns,
                           const char *where, Error *err);
void excerpt_free(Excerpt *excerpt);

/* Both put the wanted rows in `chosen`; a block's only if `as_rows`, since that costs time. */
CHECKED bool excerpt_take_rows(Excerpt *excerpt, Inlet *inlet, Error *err);
CHECKED bool excerpt_take_block(Excerpt *excerpt, const Block *block, bool as_rows, Error *err);
/* The next unbroken run of the block's wanted rows, as a block of `signal`. False at the end. */
bool excerpt_next_run(Excerpt *excerpt, Block *run);
