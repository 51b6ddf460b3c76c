/* Keeps the latest samples of a signal, finds windows among them by their times, and says why a
 * window cannot be measured. */
#pragma once

#include "epochs/outputs.h"
#include "epochs/series.h"

typedef struct {
    int64_t clock;
    double origin;
    Span rows; /* on the ring */
} RingStretch;

/* What a measure needs of the signal. */
typedef struct {
    const Outputs *outputs;
    Reach reach;
    bool centred; /* each stretch less its first sample, so that an offset costs no precision */
    SpectralEstimator *recorder; /* NULL, or one that fills the ring with its own results */
} SampleNeeds;

/* Starts as {0}. */
typedef struct {
    const Signal *signal;
    const WindowSeries *models;
    size_t shortest; /* rows in the shortest window */
    size_t extent;   /* and in the longest series */
    SampleNeeds needs;
    double needed;   /* rows that the ring must hold, besides any history */
    RingBuffer ring; /* made when the first samples come */
    double *levels;
    float *chunk;
    bool in_stretch; /* whoever sees a stretch end clears this */
    size_t stretch_count;
    size_t stretch_capacity;
    RingStretch *stretches;
    BadSpanList bad;        /* by row of the ring */
    BadSpanList not_finite; /* the same; the ring has zeros there */
    size_t span_capacity;
    Span *spans;
    size_t series_count; /* that have been cut so far */
    size_t *held_counts; /* for each track, how many of them it has spoilt by a held value */
    size_t *last_held;   /* and the latest */
} Sampler;

/* Neighbouring windows of a series that lie in one stretch, or that all fail for one reason. */
typedef struct {
    size_t first;
    EpochStatus status;
    Windows windows; /* only their count, unless the status is EPOCH_OK */
    const RingStretch *stretch;
} WindowRun;

/* `models` has a series of each WindowKind that will be measured, and outlives the sampler. */
CHECKED bool sampler_init(Sampler *sampler, const Signal *signal, const WindowSeries *models,
                          size_t model_count, Error *err);
/* Refuses needs that would not fit in memory. */
CHECKED bool sampler_require(Sampler *sampler, SampleNeeds needs, Error *err);
void sampler_free(Sampler *sampler);

/* Records as much of the block as can be taken before measuring again, and leaves the rest in it.
 * The first call sets how many seconds are kept for requests that come after their samples. */
CHECKED bool sampler_record(Sampler *sampler, Block *block, double history, Error *err);
/* Counts the rows of the block as recorded, without storing them, as far as no series that falls
 * due from `time` on `clock` onwards can need them. */
void sampler_skip(Sampler *sampler, Block *block, int64_t clock, double time);

/* How long after its anchor the recording must go on before a series is measured. */
double sampler_delay(const Sampler *sampler, const WindowSeries *series);
/* The stretch being recorded, and the time that it has reached. There must be one. */
const RingStretch *sampler_stretch(const Sampler *sampler);
double sampler_time(const Sampler *sampler);
double sampler_window_rows(const Sampler *sampler, Interval window);
/* The rows of window i, counted from the start of a stretch. */
Interval sampler_locate(const Sampler *sampler, const RingStretch *stretch,
                        const WindowSeries *series, size_t i);

/* Moves on to the next run of an epoch, if there is one. `run` starts as {0}. */
bool sampler_next_run(Sampler *sampler, const EpochWindows *epoch, WindowRun *run);
/* Whether a pool's samples can be measured in some rows of a run, and `reach` more around them. */
EpochStatus sampler_judge(Sampler *sampler, const WindowRun *run, Span rows, Reach reach,
                          Pool pool);
/* From the first of a run's windows to the last. */
static inline Span window_run_rows(const WindowRun *run) {
    return span_hull(run->windows.spans[0], run->windows.spans[run->windows.count - 1]);
}

/* Names the channel whose held values have cost most of the series, if it is one of a few. */
void sampler_warn_of_held(const Sampler *sampler);
