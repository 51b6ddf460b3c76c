/* Joins the like-named streams of several sources into one catalogue, and fits each source's
 * frames to it. */
#pragma once

#include "acquire/renumber.h"
#include "formats/reader.h"
#include "table/regrid.h"

/* How one source's stream goes into the joined one. */
typedef struct {
    Stream *to;
    size_t *columns;      /* for each of the source's columns, its place */
    Cell *constants;      /* for each joined column, what it holds unless the source has it */
    size_t *file_columns; /* for each of the file keys, its place */
    Regrid regrid;        /* from the source's axes to the joined ones */
    bool has_clock;       /* the source's table has its own clock column */
    bool converts;        /* the source's samples are stored otherwise */
} Route;

/* The setting of the source that is being read. */
typedef struct {
    size_t session;          /* from 1 */
    int64_t clocks_before;   /* in earlier sessions */
    const Catalogue *clocks; /* of the session's recording; NULL when there is none */
    bool is_table_file;
} SourceSession;

typedef struct {
    Catalogue *joined;
    Spellings *spellings;  /* may be NULL */
    bool numbers_sessions; /* tables get `session`, and the trials get `trial` */
    bool adds_clock;       /* tables get CLOCK_COLUMN */
    bool has_table_files;
    Names file_keys;
    SourceSession setting;
    size_t route_count;
    Route *routes; /* one for each joined stream; `to` is NULL where the source lacks it */
    double *values;
    Renumbering renumbering;
    const char *source_name;
    bool warned_of_stray; /* in that source */
} Appender;

/* Called for every source, before the rest. */
CHECKED bool appender_admit(Appender *appender, const Reader *source, Error *err);
/* `names_files` gives tables the column `file`, and columns from the file's name. */
void appender_complete(Appender *appender, bool names_files);

/* Says whose frames come next. */
CHECKED bool appender_begin(Appender *appender, const Reader *source, SourceSession setting,
                            Error *err);
/* Alters a frame of that source, which may then borrow from the appender. */
CHECKED bool appender_fit(Appender *appender, Frame *frame, Error *err);
void appender_free(Appender *appender);
