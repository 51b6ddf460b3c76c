/* Power with no look-ahead: the square of a causal Butterworth band-pass, over the width of white
 * noise that it passes. The ring holds that power, a track for each output and band. */

#include "dsp/causal.h"

#include "base/memory.h"
#include "dsp/cascade.h"
#include "dsp/grid.h"
#include "dsp/tiles.h"

#include <string.h>

enum { ORDER = 2, WIDTH_POINTS = 2048 };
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

static void write_track(Causal *self, size_t output, size_t band, size_t count) {
    const EstimatorPlan *plan = &self->estimator.plan;
    const BandFilter *filter = &self->filters[band];
    size_t width = grid_width(plan->layout.channel_count);
    size_t pool = estimator_pool_size(plan);
    size_t track = output * plan->band_count + band;
    size_t *unsettled = &self->unsettled[track];
    double scale = 1 / ((double)pool * filter->width);
    for (size_t i = 0; i < count; i++) {
        double sum = 0;
        for (size_t c = output; c < output + pool; c++) {
            double value = plan->gains[c] * self->filtered[i * width + plan->channels[c]];
            sum += value * value;
        }
        *unsettled = isnan(sum) ? filter->settling + 1 : *unsettled - (*unsettled > 0);
        self->power[i] = *unsettled > 0 ? NAN : (float)(sum * scale);
    }
    ring_write(&self->estimator.ring, track, self->power, 1, count);
}

static void record(SpectralEstimator *estimator, Rows rows, bool fresh) {
    Causal *self = (Causal *)estimator;
    const EstimatorPlan *plan = &estimator->plan;
    if (fresh) {
        memset(self->unsettled, 0, estimator->ring.track_count * sizeof(size_t));
    }
    grid_load(self->samples, plan->layout, rows);
    for (size_t band = 0; band < plan->band_count; band++) {
        Cascade *cascade = self->filters[band].cascade;
        if (fresh) {
            cascade_restart(cascade);
        }
        cascade_run(cascade, self->samples, self->filtered, rows.count,
                    (ptrdiff_t)grid_width(plan->layout.channel_count));
        for (size_t output = 0; output < estimator_output_count(plan); output++) {
            write_track(self, output, band, rows.count);
        }
    }
    estimator->ring.end += (int64_t)rows.count;
}

static void measure(SpectralEstimator *estimator, Windows windows, double *power) {
    Causal *self = (Causal *)estimator;
    size_t length = (size_t)windows.length;
    RESERVE(self->window, self->window_capacity, length);
    for (size_t w = 0; w < windows.count; w++) {
        Span window = {windows.starts[w], windows.starts[w] + windows.length};
        for (size_t track = 0; track < estimator->ring.track_count; track++) {
            ring_read(&estimator->ring, track, window, 0, self->window);
            *power++ += grid_sum(self->window, length) / (double)length;
        }
    }
}

static void release(SpectralEstimator *estimator) {
    Causal *self = (Causal *)estimator;
    for (size_t band = 0; band < estimator->plan.band_count; band++) {
        cascade_free(self->filters[band].cascade);
    }
    ring_free(&estimator->ring);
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
    size_t chunk = tiles_chunk(channel_count);
    Causal *self = NEW(Causal, 1);
    RingBuffer ring = ring_new(estimator_track_count(plan), plan->capacity);
    self->estimator = (SpectralEstimator){*plan, ring, record, measure, release};
    self->filters = NEW(BandFilter, plan->band_count);
    self->unsettled = NEW(size_t, ring.track_count);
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
