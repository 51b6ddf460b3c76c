/* A signal kept on disk, in its own type, until its length and its gaps are known. */
#pragma once

#include "base/output.h"
#include "stream/signal.h"

/* Starts with its signal, and the rest zero. */
typedef struct {
    const Signal *signal;
    Output file; /* has no name in the file system, and so goes with the process */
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

/* The samples are kept in the folder of the output, which is known to have room for such data. */
CHECKED bool capture_open(Capture *capture, const Output *beside, Error *err);
CHECKED bool capture_add(Capture *capture, const Block *block, Error *err);
void capture_free(Capture *capture);

/* Hands over the samples in order, in blocks that lie within one stretch. All but the last of a
 * stretch hold a multiple of `multiple` rows. */
CHECKED bool capture_replay(const Capture *capture, size_t multiple,
                            bool (*take)(void *context, const Replay *part, Error *err),
                            void *context, Error *err);
/* Copies the `chosen` channels out of rows of `channels` values, which are `size` bytes each. */
void channels_gather(const void *rows, size_t row_count, size_t channels, size_t size,
                     const size_t *chosen, size_t chosen_count, char *to);
/* Refuses a signal on several clocks, for a format whose times must rise. */
CHECKED bool capture_check_one_clock(const Capture *capture, const char *format, Error *err);
