/* Keeps frames back in a temporary file, to be passed on later as they came. */
#pragma once

#include "base/output.h"
#include "stream/stage.h"

/* Starts as {0}. */
typedef struct {
    Output file;
    size_t count;
} FrameHold;

/* `frame` was read from the stage's input. */
CHECKED bool frame_hold_add(FrameHold *hold, const Frame *frame, Error *err);
/* Passes on all that is held, in order. */
CHECKED bool frame_hold_release(FrameHold *hold, Stage *stage, Error *err);
void frame_hold_free(FrameHold *hold);
