/* What has been seen of each channel in some length of signal. */
#pragma once

#include "quality/running_totals.h"
#include "stream/signal.h"

/* Rows of one channel that are held. */
typedef struct {
    int64_t first; /* the latest run */
    int64_t end;
    double flat; /* rows in the long runs before that */
} HeldRuns;

typedef struct {
    const Signal *signal;
    double flat_rows; /* that make a run long */
    RunningTotals *running;
    HeldRuns *held;
    BadSpanList spans;
    int64_t row_count;
    int64_t padding; /* rows at the end that are left out of the shares */
} ChannelStatistics;

/* In the channel's unit. */
typedef struct {
    double mean;
    double sd;
    double min;
    double max;
    double amplitude;
    double noise;
    double flat; /* these three are shares of the samples */
    double clipped;
    double not_finite;
} Findings;

ChannelStatistics channel_statistics_new(const Signal *signal, double flat_seconds);
void channel_statistics_free(ChannelStatistics *statistics);

void channel_statistics_add(ChannelStatistics *statistics, const Block *block);
/* At a gap, and before the findings are read. */
void channel_statistics_break(ChannelStatistics *statistics);
/* After the last break of a recording: takes a short final run that is held in every neural channel
 * for the padding of a file's last record. */
void channel_statistics_find_padding(ChannelStatistics *statistics);

Findings channel_statistics_findings(const ChannelStatistics *statistics, size_t channel);
