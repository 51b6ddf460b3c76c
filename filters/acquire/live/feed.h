/* One of several sources that are read at once, on a coroutine of its own. */
#pragma once

#include "acquire/live/arrivals.h"
#include "acquire/operand.h"
#include "formats/reader.h"
#include "stream/coroutine.h"

typedef struct {
    const char *own_name;
    const char *name; /* in the output */
    bool is_signal;
    bool in_stretch;
    bool broken;
    bool ended;
    double seconds; /* of samples so far */
} FeedStream;

typedef struct {
    Operand operand;
    ReadOptions options;
    Coroutine *coroutine;
    Reader *reader; /* NULL until it has opened */
    bool live;      /* known once it has */
    Error error;    /* why the coroutine finished, unless the source simply ended */
    bool closed;

    bool has_frame; /* set by the feed, and cleared by whoever takes the frame */
    Frame frame;

    size_t stream_count;
    FeedStream *streams;
    int64_t clock;  /* of its latest samples; 0 before any */
    double seconds; /* the most that any of its streams has */
    double heard;   /* clock_seconds at its latest frame */
    Arrivals arrivals;
} Feed;

/* The feed must not move. */
void feed_init(Feed *feed, Operand operand, const ReadOptions *options);
/* Runs it, if it can run and has no frame, until it has one, waits or finishes. */
void feed_step(Feed *feed);
/* For a feed whose coroutine has finished. Gives it another, which takes leave of the source. */
void feed_close(Feed *feed);
/* Says of each stream in turn that it has a gap, unless `reason` is NULL, and with `ends`, that it
 * is over. Without `ends` it speaks only of signals. False when there is no more to say. */
bool feed_next_break(Feed *feed, const char *reason, bool ends, Frame *frame);
void feed_free(Feed *feed);
