/* Counts of what a stream has carried so far. A StreamCounts starts as {0}. */
#pragma once

#include "frames/page.h"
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
} StreamCount;

typedef struct {
    const Opening *opening;
    uint64_t frames;
    uint64_t bytes;
    Names names;
    StreamCount *streams; /* one for each name */
    size_t capacity;
} StreamCounts;

/* A ROWS frame comes with its rows decoded. Returns the frame's stream, if it has one. */
const StreamCount *stream_counts_add(StreamCounts *counts, const Frame *frame);
void stream_counts_free(StreamCounts *counts);
