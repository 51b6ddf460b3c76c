/* Draws an exporter's figures again as data arrive. */
#pragma once

#include "analysis/export/exporter.h"
#include "stream/alarm.h"

/* Starts with its exporter, and the rest zero. */
typedef struct {
    Exporter *exporter;
    const Stage *stage;
    Alarm *alarm;
    bool stale;
    double due; /* no redrawing comes sooner */
} Live;

/* Sees each frame after the exporter has. */
CHECKED bool live_notice(Live *live, const Stage *stage, const Frame *frame, Error *err);
void live_free(Live *live);
