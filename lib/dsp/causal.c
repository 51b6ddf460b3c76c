/* Power with no look-ahead: the square of a causal Butterworth band-pass, over the width of white
 * noise that it passes. The ring holds that power, a track for each output and band. */

#include "dsp/causal.h"

#include "base/memory.h"
#include "dsp/cascade.h"
#include "dsp/grid.h"
#include "dsp/line_cascade.h"

#include <string.h>

enum { ORDER = 2, WIDTH_POINTS = 2048, CHUNK_ROWS = 64, LINE_ROWS = 1024 };
/* What is left of the filter's start, in amplitude, when its output is first used. */
static const double SETTLED = 1e-3;

typedef struct {
    Cascade *cascade;                 /* either this, */
    LineCascade *lines[DOUBLE_LANES]; /* or with too few tracks to fill a vector, one for each */
    double width;                     /* Hz */
    size_t settling;
} BandFilter;

typedef struct {
    SpectralEstimator estimator;
    BandFilter *filters;
    size_t *unsettled; /* for each track, the rows still marred by a sample that was not finite */
    bool by_line;
    size_t chunk;    /* rows */
    double *samples; /* a grid, or a line after another */
    double *filtered;
    double *sums;
    float *power;
    double *window;
    size_t window_capacity;
} Causal;

static Sections design(const EstimatorPlan *plan, size_t band) {
    Interval edges = estimator_band_edges(plan, band);
    Sections sections = {0};
    butterworth_add_pass(&sections, ORDER,
                         (Interval){edges.from / plan->rate, edges.to / plan->rate});
    return sections;
}

Reach causal_reach(const EstimatorPlan *plan, size_t band) {
    OWNED_BY(sections_free) Sections sections = design(plan, band);
    return (Reach){ceil(sections_settling(&sections, SETTLED)), 0};
}

/* The integral of the squared gain, by the midpoint rule over the log of frequency, from far below
 * the band to far above it. A narrow band is covered by a narrower sweep. */
static double noise_width(const Sections *sections, Interval edges, double rate) {
    double skirt = fmin(30 * log(edges.to / edges.from), 5);
    double from = log(edges.from / rate) - skirt;
    double step = (fmin(log(edges.to / rate) + skirt, log(0.5)) - from) / WIDTH_POINTS;
    double sum = 0;
    for (int i = 0; i < WIDTH_POINTS; i++) {
        double frequency = exp(from + (i + 0.5) * step);
        double gain = cabs(sections_response(sections, frequency));
        sum += gain * gain * frequency;
    }
    return sum * step * rate;
}

/* Adds the squares of values that lie `stride` apart. */
VECTOR_INLINE void add_squares(double *sums, const double *values, size_t stride, double weight,
                               size_t count) {
    for (size_t i = 0; i < count; i += DOUBLE_LANES, values += DOUBLE_LANES * stride) {
        Doubles lanes = {values[0], values[stride], values[2 * stride], values[3 * stride]};
        *(Doubles *)(sums + i) += weight * lanes * lanes;
    }
}

VECTORISED static void write_track(Causal *self, RingBuffer *ring, size_t output, size_t band,
                                   size_t count) {
    const EstimatorPlan *plan = &self->estimator.plan;
    const BandFilter filter = self->filters[band];
    Pool pool = plan->pools[output];
    memset(self->sums, 0, vectors_for(count) * sizeof(Doubles));
    for (const size_t *c = pool.tracks; c < pool.tracks + pool.count; c++) {
        double weight = plan->gains[*c] * plan->gains[*c] / ((double)pool.count * filter.width);
        if (self->by_line) {
            add_squares(self->sums, self->filtered + *c * self->chunk, 1, weight, count);
        } else {
            add_squares(self->sums, self->filtered + plan->channels[*c],
                        grid_width(plan->layout.channel_count), weight, count);
        }
    }
    size_t track = output * plan->band_count + band;
    size_t sound_from = self->unsettled[track];
    const double *sums = self->sums;
    float *power = self->power;
    for (size_t i = 0; i < count; i++) {
        power[i] = (float)sums[i];
        if (__builtin_expect(isnan(sums[i]) || i < sound_from, false)) {
            sound_from = isnan(sums[i]) ? i + filter.settling + 1 : sound_from;
            power[i] = NAN;
        }
    }
    self->unsettled[track] = sound_from - size_min(sound_from, count);
    ring_write(ring, track, power, count);
}

static void filter_chunk(Causal *self, const BandFilter *filter, size_t count) {
    const EstimatorPlan *plan = &self->estimator.plan;
    if (!self->by_line) {
        cascade_run(filter->cascade, self->samples, self->filtered, count,
                    (ptrdiff_t)grid_width(plan->layout.channel_count));
    }
    for (size_t track = 0; self->by_line && track < plan->track_count; track++) {
        double *line = self->filtered + track * self->chunk;
        memcpy(line, self->samples + track * self->chunk, count * sizeof(double));
        line_cascade_run(filter->lines[track], line, count);
    }
}

static void record_chunk(Causal *self, RingBuffer *ring, Rows rows) {
    const EstimatorPlan *plan = &self->estimator.plan;
    if (!self->by_line) {
        grid_load(self->samples, plan->layout, rows);
    }
    for (size_t track = 0; self->by_line && track < plan->track_count; track++) {
        line_load(self->samples + track * self->chunk, plan->layout, rows, plan->channels[track]);
    }
    for (size_t band = 0; band < plan->band_count; band++) {
        filter_chunk(self, &self->filters[band], rows.count);
        for (size_t output = 0; output < plan->output_count; output++) {
            write_track(self, ring, output, band, rows.count);
        }
    }
    ring->end += (int64_t)rows.count;
}

static void restart(const BandFilter *filter) {
    if (filter->cascade) {
        cascade_restart(filter->cascade);
    }
    for (size_t track = 0; track < COUNT_OF(filter->lines) && filter->lines[track]; track++) {
        line_cascade_restart(filter->lines[track]);
    }
}

static void record(SpectralEstimator *estimator, RingBuffer *ring, Rows rows, bool fresh) {
    Causal *self = (Causal *)estimator;
    const EstimatorPlan *plan = &estimator->plan;
    if (fresh) {
        memset(self->unsettled, 0, ring->track_count * sizeof(size_t));
        for (size_t band = 0; band < plan->band_count; band++) {
            restart(&self->filters[band]);
        }
    }
    for (size_t first = 0; first < rows.count; first += self->chunk) {
        record_chunk(self, ring, rows_part(rows, plan->layout, first, self->chunk));
    }
}

static void measure(SpectralEstimator *estimator, Windows windows, float *power) {
    Causal *self = (Causal *)estimator;
    for (size_t w = 0; w < windows.count; w++) {
        size_t length = (size_t)span_length(windows.spans[w]);
        RESERVE(self->window, self->window_capacity, length);
        for (size_t track = 0; track < windows.ring->track_count; track++) {
            ring_read(windows.ring, track, windows.spans[w], 0, self->window);
            *power++ = (float)(grid_sum(self->window, length) / (double)length);
        }
    }
}

static void release(SpectralEstimator *estimator) {
    Causal *self = (Causal *)estimator;
    for (size_t band = 0; band < estimator->plan.band_count; band++) {
        const BandFilter *filter = &self->filters[band];
        if (filter->cascade) {
            cascade_free(filter->cascade);
        }
        for (size_t track = 0; track < COUNT_OF(filter->lines); track++) {
            line_cascade_free(filter->lines[track]);
        }
    }
    free(self->filters);
    free(self->unsettled);
    free(self->samples);
    free(self->filtered);
    free(self->sums);
    free(self->power);
    free(self->window);
    free(self);
}

SpectralEstimator *causal_new(const EstimatorPlan *plan) {
    size_t channel_count = plan->layout.channel_count;
    bool by_line = plan->track_count < DOUBLE_LANES;
    size_t chunk = by_line ? LINE_ROWS : CHUNK_ROWS;
    size_t width = by_line ? plan->track_count : grid_width(channel_count);
    Causal *self = NEW(Causal, 1);
    self->estimator =
        (SpectralEstimator){.plan = *plan, .record = record, .measure = measure, .free = release};
    self->by_line = by_line;
    self->chunk = chunk;
    self->filters = NEW(BandFilter, plan->band_count);
    self->unsettled = NEW(size_t, plan->output_count * plan->band_count);
    self->samples = NEW_ALIGNED(double, chunk *width);
    self->filtered = NEW_ALIGNED(double, chunk *width);
    self->sums = NEW(double, chunk);
    self->power = NEW(float, chunk);
    for (size_t band = 0; band < plan->band_count; band++) {
        OWNED_BY(sections_free) Sections sections = design(plan, band);
        self->filters[band] = (BandFilter){
            .cascade = by_line ? NULL : cascade_new(&sections, channel_count, NULL),
            .width = noise_width(&sections, estimator_band_edges(plan, band), plan->rate),
            .settling = (size_t)causal_reach(plan, band).before,
        };
        for (size_t track = 0; by_line && track < plan->track_count; track++) {
            self->filters[band].lines[track] = line_cascade_new(&sections);
        }
    }
    return &self->estimator;
}
