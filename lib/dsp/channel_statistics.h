/* Running totals that show what is wrong with a channel, in its stored values. */
#pragma once

#include "dsp/transform.h"

typedef struct {
    double mean; /* these four are of the finite samples, and NAN without any */
    double sd;
    double min;
    double max;
    double flat;    /* shares of all samples: in long runs of one value, */
    double clipped; /* repeating the sample before at the channel's highest or lowest value, */
    double bad;     /* and not finite */
} Findings;

typedef struct ChannelStatistics ChannelStatistics;

/* `flat_run` equal samples in a row, at least 2, count as flat. */
ChannelStatistics *channel_statistics_new(Layout layout, double flat_run);
void channel_statistics_free(ChannelStatistics *statistics);

void channel_statistics_add(ChannelStatistics *statistics, Rows rows);
/* Ends the runs, at a gap. */
void channel_statistics_break(ChannelStatistics *statistics);

size_t channel_statistics_row_count(const ChannelStatistics *statistics);
Findings channel_statistics_findings(const ChannelStatistics *statistics, size_t channel);
