/* Draws an exporter's figures again as data arrive. */
#pragma once

#include "plot-export/exporter.h"

/* Starts with its exporter, and the rest zero. */
typedef struct {
    Sender timer; /* the inlet tends it while waiting, so a silent input leaves nothing undrawn */
    Exporter *exporter;
    const Opening *history;
    bool stale;
    double due; /* no redrawing comes sooner */
} Live;

/* Sees each frame after the exporter has. */
CHECKED bool live_notice(Live *live, const Stage *stage, const Frame *frame, Error *err);
void live_free(Live *live);
