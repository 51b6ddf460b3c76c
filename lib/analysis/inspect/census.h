/* Counts of what a stream has carried so far. A Census starts as {0}. */
#pragma once

#include "analysis/inspect/page.h"
#include "stream/frame.h"

enum { GAPS_SHOWN = 10 };

typedef struct {
    const char *reason;
    uint64_t rows_before;
    double time; /* where the stretch before it ended; NAN if there was none */
} GapNote;

/* Both pointers borrow from the inlet. Exactly one of them is set. */
typedef struct {
    const char *name;
    const Signal *signal;
    const Table *table;
    uint64_t rows; /* of samples, or of cells */
    uint64_t bytes;
    uint64_t gap_count;
    GapNote gaps[GAPS_SHOWN];

    /* Of a signal, once it has rows. */
    double first_time;
    double end_time; /* just after its latest sample */
    int64_t clock;
    size_t clock_count;
} StreamCensus;

typedef struct {
    const Opening *opening;
    uint64_t frames;
    uint64_t bytes;
    Names names;
    StreamCensus *streams; /* one for each name */
    size_t capacity;
} Census;

/* A ROWS frame comes with its rows decoded. Returns the frame's stream, if it has one. */
const StreamCensus *census_add(Census *census, const Frame *frame);
void census_free(Census *census);
