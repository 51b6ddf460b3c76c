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
} ClockWindow;

/* Starts as {0}. */
typedef struct {
    size_t count;
    size_t capacity;
    Spike *spikes;
    bool unsorted;
    bool in_gap; /* the table has said that some were lost after the last */
    size_t gap_count;
    ClockWindow *gaps;
    Mark forgotten; /* those before this have been dropped */
} SpikeStore;

/* How many it takes to tell where a recording starts. */
enum { SPIKES_AT_AN_END = 16 };

void spike_store_add(SpikeStore *store, Spike spike);
/* The calls below need the spikes in order. */
void spike_store_sort(SpikeStore *store);
/* May drop those before a time, apart from the first few of each clock. */
void spike_store_forget(SpikeStore *store, Mark before);
/* The first spike at or after a time. */
size_t spike_store_find(const SpikeStore *store, int64_t clock, double time);
/* The times that the recording is taken to cover on a clock. */
Interval spike_store_extent(const SpikeStore *store, int64_t clock);
EpochStatus spike_store_judge(const SpikeStore *store, ClockWindow window, Interval extent);
void spike_store_free(SpikeStore *store);
