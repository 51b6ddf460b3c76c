/* Finds where a frame ends, and holds it to the limits, before it is parsed. msgpack-c allocates
 * for whatever count the header of an array or a map claims, so it is given only whole frames. */
#pragma once

#include "base/error.h"
#include "base/limits.h"

#include <stddef.h>
#include <stdint.h>

/* Starts as {0} for each frame. */
typedef struct {
    size_t size; /* of the frame, once it is whole */
    bool whole;

    size_t values; /* seen or promised */
    size_t depth;
    uint32_t awaited[MAX_FRAME_DEPTH]; /* the items still to come in each open array or map */
} FrameLength;

/* `bytes` start the frame. Until it is whole, call again when more are held: none is read twice. */
CHECKED bool frame_length(FrameLength *progress, const char *bytes, size_t held, Error *err);
