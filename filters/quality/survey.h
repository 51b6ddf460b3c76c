/* What has been seen of each channel in some length of signal. */
#pragma once

#include "quality/channel_statistics.h"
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
    ChannelStatistics *statistics;
    HeldRuns *held;
    BadSpanList spans;
    int64_t row_count;
    int64_t padding; /* rows at the end that are left out of the shares */
} Survey;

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

Survey survey_new(const Signal *signal, double flat_seconds);
void survey_free(Survey *survey);

void survey_add(Survey *survey, const Block *block);
/* At a gap, and before the findings are read. */
void survey_break(Survey *survey);
/* After the last break of a recording: takes a short final run that is held in every neural channel
 * for the padding of a file's last record. */
void survey_find_padding(Survey *survey);

Findings survey_findings(const Survey *survey, size_t channel);
