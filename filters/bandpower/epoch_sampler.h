/* Band power at times on a recording's clocks, with a reason wherever there is none. */
#pragma once

#include "bandpower/settings.h"
#include "stream/signal.h"

/* Where several apply, the last is reported. */
typedef enum {
    POWER_OK,
    POWER_FLAT,
    POWER_BAD_SAMPLES,
    POWER_EDGE,
    POWER_GAP,
    POWER_OUTSIDE,
    POWER_LATE,
    POWER_NO_CLOCK,
    POWER_NO_TIME,
    POWER_STATUS_COUNT,
} PowerStatus;

typedef struct {
    double power; /* NAN from POWER_BAD_SAMPLES on */
    PowerStatus status;
} Reading;

/* Windows of one length, the i-th of them set at the time anchor + (first + i) * step. */
typedef struct {
    int64_t clock;
    double anchor;
    Interval window; /* in seconds from each time */
    double step;
    double first;
    size_t count;
} WindowSeries;

typedef struct {
    int64_t clock;
    double origin;
    Span rows; /* on the estimator's ring */
} RingStretch;

/* Starts as {0}. */
typedef struct {
    const Signal *signal;
    const char *unit; /* of power */
    EstimatorPlan plan;
    SpectralEstimator *estimator; /* made when the first samples come */
    Reach *reaches;
    Reach reach; /* the greatest */
    size_t *channels;
    double *gains;
    double needed;   /* rows that the ring must hold, besides any history */
    bool in_stretch; /* whoever sees a stretch end clears this */
    size_t stretch_count;
    size_t stretch_capacity;
    RingStretch *stretches;
    size_t start_capacity;
    int64_t *starts;
    size_t power_capacity;
    double *power;
} EpochSampler;

/* `models` has each shape of series that will be measured. */
CHECKED bool sampler_init(EpochSampler *sampler, const PowerSettings *settings,
                          const Signal *signal, const WindowSeries *models, size_t model_count,
                          Error *err);
void sampler_free(EpochSampler *sampler);

/* Records as much of the block as can be taken before measuring again, and leaves the rest in it.
 * The first call sets how many seconds are kept for requests that come after their samples. */
CHECKED bool sampler_record(EpochSampler *sampler, Block *block, double history, Error *err);

/* Counts the rows of the block as recorded, without storing them, as far as no series that falls
 * due from `time` on `clock` onwards can need them. */
void sampler_skip(EpochSampler *sampler, Block *block, int64_t clock, double time);

/* The time of window i of a series, before the window's own offset. */
double series_time(const WindowSeries *series, size_t i);
/* The time on the series' clock that the recording must reach before it is measured. */
double sampler_due(const EpochSampler *sampler, const WindowSeries *series);
bool sampler_has_reached(const EpochSampler *sampler, int64_t clock, double time);
/* The stretch being recorded. There must be one. */
const RingStretch *sampler_stretch(const EpochSampler *sampler);
/* The rows of window i, counted from the start of a stretch. */
Interval sampler_locate(const EpochSampler *sampler, const RingStretch *stretch,
                        const WindowSeries *series, size_t i);

/* The readings of one window: outputs x bands. */
size_t sampler_reading_count(const EpochSampler *sampler);
/* Writes the readings of each window in turn. */
void sampler_measure(EpochSampler *sampler, const WindowSeries *series, Reading *readings);
void readings_fail(Reading *readings, size_t count, PowerStatus status);
