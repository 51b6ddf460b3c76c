/* Windows at every multiple of a step, wherever they lie within a stretch of signal. */
#pragma once

#include "epochs/measure.h"

/* Starts as {0}. */
typedef struct {
    Cutter *cutter;
    WindowSeries next; /* the windows to be read together next */
    Table times;       /* their rows: time and clock */
} Sliding;

void sliding_init(Sliding *sliding, Cutter *cutter, const Signal *signal);
CHECKED bool sliding_take_block(Sliding *sliding, Block block, Error *err);
CHECKED bool sliding_finish_stretch(Sliding *sliding, Error *err);
void sliding_free(Sliding *sliding);
