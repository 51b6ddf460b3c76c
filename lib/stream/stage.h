/* A running program: its common options, its input and its output. Its main function is one call
 * to filter_main, source_main or sink_main, which drive its steps. */
#pragma once

#include "cli/option.h"
#include "stream/inlet.h"

typedef struct {
    /* The common options. A filter's setup step may set `signal` or `table` to NULL to go without
     * it, and it is then passed on like any other stream. */
    const char *input;
    const char *output;
    const char *signal;
    const char *table;
    const char *where;
    const char *prefix;
    Names by;

    /* A setup step may name the main output here; a source also says whether it is live. */
    Opening opening;

    const char *command; /* this stage's command line, quoted for the shell */
    bool answered;       /* setup has done all the work, so that no stream is opened */

    const char *gap; /* in a filter's finish_stretch step: the gap's reason, or NULL at the end */

    Inlet *inlet;
    Outlet *outlet;
} Stage;

/* `name` after the user's --prefix. */
const char *stage_prefixed(const Stage *stage, const char *name);

/* The same, or NULL if the table has a column of that name. */
CHECKED const char *stage_new_name(const Stage *stage, const Table *table, const char *name,
                                   Error *err);
/* Adds a column under its prefixed name, and refuses to overwrite one. */
CHECKED bool stage_add_column(const Stage *stage, Table *table, const char *name, const char *unit,
                              size_t *column, Error *err);

/* Each writes to the named stream, which its first frame declares and the loop ends. A table with
 * no rows is still declared. New tables take their names from stage_prefixed. */
CHECKED bool stage_put(Stage *stage, const Frame *frame, Error *err);
CHECKED bool stage_put_rows(Stage *stage, const char *stream, Table *rows, Error *err);
CHECKED bool stage_put_block(Stage *stage, const char *stream, const Signal *signal,
                             const Block *block, Error *err);

/* Writes the rows, and drops them from the table. */
CHECKED bool stage_move_rows(Stage *stage, const char *stream, Table *rows, Error *err);

/* Called now and then in long work. Shows progress, and fails after Ctrl-C unless the stream is
 * live, when the results are finished. */
CHECKED bool stage_progress(const Stage *stage, size_t done, size_t total, Error *err);
