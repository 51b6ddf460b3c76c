/* Power at times that the rows of a table give. Rows may come before their samples or after them,
 * and in any order of time; they go out in the order in which they came. */
#pragma once

#include "bandpower/power_table.h"

typedef enum { WINDOW_MAIN, WINDOW_BASELINE, WINDOW_KINDS } WindowKind;

/* A row that has yet to go out. */
typedef struct {
    size_t number;                   /* in its stream, for messages */
    Reading *readings[WINDOW_KINDS]; /* NULL until measured */
} Pending;

/* A measurement that awaits its samples. */
typedef struct {
    int64_t clock;
    double time;
    double due;
    size_t row; /* counted from the first that came */
    WindowKind kind;
    PowerStatus failure; /* where the row gives no time or no clock */
} Request;

/* Starts as {0}. */
typedef struct {
    const PowerSettings *settings;
    EpochSampler sampler;
    PowerTable power_table;
    size_t kind_count;
    WindowSeries models[WINDOW_KINDS];
    size_t time_columns[WINDOW_KINDS];
    bool has_clocks;
    size_t clock_column;
    bool table_ended;

    Table rows;       /* the rows that have come, less rows_before that have gone */
    Pending *pending; /* for each of them */
    size_t pending_capacity;
    size_t written;    /* how many of them have gone as well */
    size_t requested;  /* and for how many the requests have been made */
    Request *requests; /* the earliest last */
    size_t request_count;
    size_t request_capacity;
    bool has_mark;
    Mark mark; /* to pass on when no row waits */
    size_t failures[POWER_STATUS_COUNT];
} Locked;

void locked_init(Locked *locked, const PowerSettings *settings);
void locked_free(Locked *locked);

CHECKED bool locked_start_signal(Locked *locked, Stage *stage, const Signal *signal, Error *err);
CHECKED bool locked_start_table(Locked *locked, Stage *stage, Table *table, Error *err);
CHECKED bool locked_take_block(Locked *locked, Stage *stage, Block block, Error *err);
CHECKED bool locked_take_rows(Locked *locked, Stage *stage, const Table *table, Error *err);
CHECKED bool locked_take_mark(Locked *locked, Stage *stage, Mark mark, Error *err);
/* Settles the rows that still wait, and reports those that the recording could not serve. */
CHECKED bool locked_drain(Locked *locked, Stage *stage, Error *err);
