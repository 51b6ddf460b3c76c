/* The columns and rows of one stream that --columns and --where ask for. A signal is seen as a
 * table of `time`, `clock_id` and its channels. */
#pragma once

#include "stream/inlet.h"
#include "table/where.h"

/* Starts as {0}. */
typedef struct {
    Table all;
    Where where;
    size_t *picks; /* for each chosen column, its place in `all` */
    Table chosen;  /* its cells and axes are those of `all` */

    const Signal *source; /* NULL for a table */
    Signal signal;        /* the chosen channels */
    size_t *channels;     /* the place of each in `source` */
    Block block;          /* the latest, with every channel */
    size_t clock_count;
    size_t next_row; /* of `all`, for export_selection_next_run */
    double *values;
    size_t value_capacity;
    char *samples;
    size_t sample_capacity;
} ExportSelection;

/* `declaration` is a SIGNAL or TABLE frame. `where` may be NULL. */
CHECKED bool export_selection_start(ExportSelection *selection, const Frame *declaration,
                                    const Names *columns, const char *where, Error *err);
void export_selection_free(ExportSelection *selection);

/* Both put the wanted rows in `chosen`; a block's only if `as_rows`, since that costs time.
 * `given` is the table of the ROWS frame. */
CHECKED bool export_selection_take_rows(ExportSelection *selection, Inlet *inlet, Table *given,
                                        Error *err);
CHECKED bool export_selection_take_block(ExportSelection *selection, const Block *block,
                                         bool as_rows, Error *err);
/* The next unbroken run of the block's wanted rows, as a block of `signal`. False at the end. */
bool export_selection_next_run(ExportSelection *selection, Block *run);
