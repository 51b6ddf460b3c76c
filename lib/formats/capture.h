/* A signal kept on disk, in its own type, until its length and its gaps are known. */
#pragma once

#include "base/output.h"
#include "stream/signal.h"

/* Starts with its signal and a scratch file, and the rest zero. */
typedef struct {
    const Signal *signal;
    Output file;
    size_t row_count;
    size_t stretch_count;
    size_t capacity;
    Block *stretches; /* without their samples */
} Capture;

/* Some rows of one stretch. */
typedef struct {
    const Signal *signal;
    Block block;
    size_t rows_before;
    const double *times;
    const double *values; /* in their channels' units */
} Replay;

CHECKED bool capture_add(Capture *capture, const Block *block, Error *err);
void capture_free(Capture *capture);

/* Hands over the samples in order, in blocks that lie within one stretch. All but the last of a
 * stretch hold a multiple of `multiple` rows. */
CHECKED bool capture_replay(const Capture *capture, size_t multiple,
                            bool (*take)(void *context, const Replay *part, Error *err),
                            void *context, Error *err);

/* Refuses a signal on several clocks, for a format whose times must rise. */
CHECKED bool capture_check_one_clock(const Capture *capture, const char *format, Error *err);
