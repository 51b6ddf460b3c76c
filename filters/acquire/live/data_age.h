/* Works out when a live source's data reached this machine, so that later stages can tell old data
 * from new. */
#pragma once

#include "formats/reader.h"
#include "stream/clock_offset.h"

/* Starts with `has_backlog` set, and the rest zero. */
typedef struct {
    bool has_backlog; /* what the source gives before it first runs dry may be of any age */
    bool has_given;
    double caught_up;   /* calendar time when the source last had nothing more; 0 for never */
    const char *signal; /* the first */
    int64_t clock;
    ClockOffset offset; /* of the calendar from that signal's clock */
} DataAge;

/* The reader's next frame, with its arrival set unless it has come with one. */
CHECKED bool data_age_next(DataAge *age, Reader *reader, Frame *frame, Error *err);

bool address_is_pipe(const char *address);
/* Whether the source is a file that is being written, and so has a backlog. */
bool follows_file(const char *address, const ReadOptions *options);
