/* Makes a sound stream of the frames that a monitor gets from a tap, so that any program can read
 * it: where frames are missing it puts a gap, starts a new stretch and closes up the numbering. */
#pragma once

#include "base/buffer.h"
#include "base/dictionary.h"

#define TAP_GAP_TEXT "missed by this monitor"

typedef struct ResyncStream ResyncStream;

/* Starts as {0}. */
typedef struct {
    Buffer output; /* the latest frame, after its gap if it needs one */
    Dictionary names;
    ResyncStream *streams;
    size_t capacity;
} TapResync;

/* `bytes` are one whole frame. What is wrong inside it is left for the inlet to find. */
CHECKED bool resync_take(TapResync *resync, const char *bytes, size_t size, Error *err);
void resync_free(TapResync *resync);
