/* The spikes of all neurons in order of time, and the times for which they are known. */
#pragma once

#include "base/scalar.h"
#include "epochs/readings.h"
#include "stream/frame.h"

typedef struct {
    double time;
    int32_t clock;
    uint32_t neuron;
} Spike;

typedef struct {
    int64_t clock;
    Interval times;
} ClockSpan;

/* Starts as {0}. */
typedef struct {
    size_t count;
    size_t capacity;
    Spike *spikes;
    bool unsorted;
    bool in_gap; /* the table has said that some were lost after the last */
    size_t gap_count;
    ClockSpan *gaps;
    Mark forgotten; /* those before this have been dropped */
} SpikeTrain;

/* How many it takes to tell where a recording starts. */
enum { SPIKES_AT_AN_END = 16 };

void spike_train_add(SpikeTrain *train, Spike spike);
/* The calls below need the spikes in order. */
void spike_train_sort(SpikeTrain *train);
/* May drop those before a time, apart from the first few of each clock. */
void spike_train_forget(SpikeTrain *train, Mark before);
/* The first spike at or after a time. */
size_t spike_train_find(const SpikeTrain *train, int64_t clock, double time);
/* The times that the recording is taken to cover on a clock. */
Interval spike_train_extent(const SpikeTrain *train, int64_t clock);
EpochStatus spike_train_judge(const SpikeTrain *train, ClockSpan window, Interval extent);
void spike_train_free(SpikeTrain *train);
