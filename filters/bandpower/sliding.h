/* Power at every multiple of a step, wherever the window lies within a stretch of signal. */
#pragma once

#include "bandpower/power_table.h"

/* Starts as {0}. */
typedef struct {
    EpochSampler sampler;
    PowerTable power_table;
    WindowSeries next; /* the windows to be measured together next */
    Reading *readings;
} Sliding;

CHECKED bool sliding_start(Sliding *sliding, Stage *stage, const PowerSettings *settings,
                           const Signal *signal, Error *err);
CHECKED bool sliding_flow(Sliding *sliding, Stage *stage, Block block, Error *err);
CHECKED bool sliding_finish_stretch(Sliding *sliding, Stage *stage, Error *err);
/* Warns when nothing could be measured. */
void sliding_drain(const Sliding *sliding);
void sliding_free(Sliding *sliding);
