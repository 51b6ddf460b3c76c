/* Running totals of each channel's stored values. They are also taken piece by piece, so that a few
 * artefacts do not pass for a channel's usual size. */
#pragma once

#include "quality/similarity.h"

typedef struct {
    double count; /* of finite samples */
    double mean;  /* these four are of those, and NAN without any */
    double sd;
    double min;
    double max;
    double repeats; /* samples that have the value of the one before */
    double repeats_at_min;
    double repeats_at_max;
    double last;
    /* Geometric means over the pieces in which the channel changes, and NAN without any: */
    double amplitude; /* of the SD, */
    double noise;     /* and of the root mean square step between samples, over sqrt(2) */
} Totals;

typedef struct RunningTotals RunningTotals;

/* A piece has about `piece_rows`. */
RunningTotals *running_totals_new(Layout layout, size_t piece_rows);
/* Accepts NULL. */
void running_totals_free(RunningTotals *running);

void running_totals_add(RunningTotals *running, Rows rows);
/* Ends the piece, at a gap or before the totals are read. */
void running_totals_break(RunningTotals *running);

Totals running_totals_of(const RunningTotals *running, size_t channel);
const Similarity *running_totals_similarity(const RunningTotals *running);
