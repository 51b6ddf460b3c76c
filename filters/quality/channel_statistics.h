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

typedef struct ChannelStatistics ChannelStatistics;

/* A piece has about `piece_rows`. */
ChannelStatistics *channel_statistics_new(Layout layout, size_t piece_rows);
/* Accepts NULL. */
void channel_statistics_free(ChannelStatistics *statistics);

void channel_statistics_add(ChannelStatistics *statistics, Rows rows);
/* Ends the piece, at a gap or before the totals are read. */
void channel_statistics_break(ChannelStatistics *statistics);

Totals channel_statistics_totals(const ChannelStatistics *statistics, size_t channel);
const Similarity *channel_statistics_similarity(const ChannelStatistics *statistics);
