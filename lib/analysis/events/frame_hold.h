/* Keeps frames back in a temporary file, to be passed on later as they came. */
#pragma once

#include "stream/stage.h"

#include <stdio.h>

/* Starts as {0}. The file has no name, so nothing is left behind however the program ends. */
typedef struct {
    FILE *file;
} FrameHold;

/* `frame` was read from the stage's input. */
CHECKED bool frame_hold_add(FrameHold *hold, const Frame *frame, Error *err);
/* Passes on all that is held, in order. */
CHECKED bool frame_hold_release(FrameHold *hold, Stage *stage, Error *err);
void frame_hold_free(FrameHold *hold);
