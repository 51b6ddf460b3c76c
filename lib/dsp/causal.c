/* Power with no look-ahead: the square of a causal Butterworth band-pass, over the width of white
 * noise that it passes. The ring holds that power, a track for each output and band. */

#include "dsp/causal.h"

#include "base/memory.h"
#include "dsp/cascade.h"
#include "dsp/grid.h"

#include <string.h>

enum { ORDER = 2, WIDTH_POINTS = 2048, CHUNK_ROWS = 64 };
/* What is left of the filter's start, in amplitude, when its output is first used. */
static const double SETTLED = 1e-3;

typedef struct {
    Cascade *cascade;
    double width; /* Hz */
    size_t settling;
} BandFilter;

typedef struct {
    SpectralEstimator estimator;
    BandFilter *filters;
    size_t *unsettled; /* for each track, the rows still marred by a sample that was not finite */
    double *samples;   /* a chunk of rows */
    double *filtered;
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

static void write_track(Causal *self, RingBuffer *ring, size_t output, size_t band, size_t count) {
    const EstimatorPlan *plan = &self->estimator.plan;
    const BandFilter *filter = &self->filters[band];
    size_t width = grid_width(plan->layout.channel_count);
    Pool pool = plan->pools[output];
    size_t track = output * plan->band_count + band;
    size_t *unsettled = &self->unsettled[track];
    double scale = 1 / ((double)pool.count * filter->width);
    for (size_t i = 0; i < count; i++) {
        double sum = 0;
        for (const size_t *c = pool.tracks; c < pool.tracks + pool.count; c++) {
            double value = plan->gains[*c] * self->filtered[i * width + plan->channels[*c]];
            sum += value * value;
        }
        *unsettled = isnan(sum) ? filter->settling + 1 : *unsettled - (*unsettled > 0);
        self->power[i] = *unsettled > 0 ? NAN : (float)(sum * scale);
    }
    ring_write(ring, track, self->power, count);
}

static void record_chunk(Causal *self, RingBuffer *ring, Rows rows) {
    const EstimatorPlan *plan = &self->estimator.plan;
    grid_load(self->samples, plan->layout, rows);
    for (size_t band = 0; band < plan->band_count; band++) {
        cascade_run(self->filters[band].cascade, self->samples, self->filtered, rows.count,
                    (ptrdiff_t)grid_width(plan->layout.channel_count));
        for (size_t output = 0; output < plan->output_count; output++) {
            write_track(self, ring, output, band, rows.count);
        }
    }
    ring->end += (int64_t)rows.count;
}

static void record(SpectralEstimator *estimator, RingBuffer *ring, Rows rows, bool fresh) {
    Causal *self = (Causal *)estimator;
    const EstimatorPlan *plan = &estimator->plan;
    if (fresh) {
        memset(self->unsettled, 0, ring->track_count * sizeof(size_t));
        for (size_t band = 0; band < plan->band_count; band++) {
            cascade_restart(self->filters[band].cascade);
        }
    }
    for (size_t first = 0; first < rows.count; first += CHUNK_ROWS) {
        record_chunk(self, ring, rows_part(rows, plan->layout, first, CHUNK_ROWS));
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
        cascade_free(self->filters[band].cascade);
    }
    free(self->filters);
    free(self->unsettled);
    free(self->samples);
    free(self->filtered);
    free(self->power);
    free(self->window);
    free(self);
}

SpectralEstimator *causal_new(const EstimatorPlan *plan) {
    size_t channel_count = plan->layout.channel_count;
    size_t chunk = CHUNK_ROWS;
    Causal *self = NEW(Causal, 1);
    self->estimator =
        (SpectralEstimator){.plan = *plan, .record = record, .measure = measure, .free = release};
    self->filters = NEW(BandFilter, plan->band_count);
    self->unsettled = NEW(size_t, plan->output_count * plan->band_count);
    self->samples = NEW_ALIGNED(double, chunk *grid_width(channel_count));
    self->filtered = NEW_ALIGNED(double, chunk *grid_width(channel_count));
    self->power = NEW(float, chunk);
    for (size_t band = 0; band < plan->band_count; band++) {
        OWNED_BY(sections_free) Sections sections = design(plan, band);
        self->filters[band] = (BandFilter){
            .cascade = cascade_new(&sections, channel_count, NULL),
            .width = noise_width(&sections, estimator_band_edges(plan, band), plan->rate),
            .settling = (size_t)causal_reach(plan, band).before,
        };
    }
    return &self->estimator;
}
