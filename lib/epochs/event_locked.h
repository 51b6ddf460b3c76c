/* Windows at times that the rows of a table give. Rows may come before their samples or after them,
 * and in any order of time; they go out in the order in which they came. */
#pragma once

#include "base/spill.h"
#include "epochs/measure.h"

/* A row that has yet to go out. */
typedef struct {
    size_t number; /* in its stream, for messages */
    size_t unread; /* how many of its epochs are still to be read */
    Readings *readings[WINDOW_KINDS];
    uint64_t offsets[WINDOW_KINDS]; /* in the spill, while it waits for an earlier row */
} Pending;

/* An epoch that awaits its samples. */
typedef struct {
    int64_t clock;
    double due;
    size_t row; /* counted from the first that came */
    WindowKind kind;
    EpochStatus failure;
} Request;

/* Starts as {0}. */
typedef struct {
    Cutter *cutter;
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
    Spill spill;
    size_t held_back; /* rows in the spill */
    bool has_mark;
    Mark mark; /* to pass on when no row waits */
    size_t failures[EPOCH_STATUS_COUNT];
    double latest_event; /* among the rows so far */
    double signal_end;   /* the latest time on any clock */
} Locked;

void locked_init(Locked *locked, Cutter *cutter);
void locked_free(Locked *locked);

CHECKED bool locked_start_table(Locked *locked, const Table *table, Error *err);
CHECKED bool locked_take_rows(Locked *locked, const Table *table, Error *err);
CHECKED bool locked_take_block(Locked *locked, Block block, Error *err);
CHECKED bool locked_take_mark(Locked *locked, Mark mark, Error *err);
/* Writes the rows that the measure has now `reached`. */
CHECKED bool locked_catch_up(Locked *locked, Error *err);
/* Settles the rows that still wait. */
CHECKED bool locked_drain(Locked *locked, Error *err);
/* Reports the rows that the recording could not serve. True if one reason holds for them all. */
bool locked_warn(const Locked *locked);
