#include "dsp/periodogram.h"

#include "base/memory.h"
#include "dsp/fourier.h"
#include "dsp/grid.h"
#include "dsp/lanes.h"
#include "dsp/tapers.h"

#include <string.h>

static const double USUAL_PRODUCT = 4;

typedef struct {
    SpectralEstimator estimator;
    size_t segment_size;
    size_t width; /* of a segment or a taper, padded with zeros to whole vectors */
    size_t taper_count;
    float *tapers; /* scaled to give a one-sided density */
    float *segment;
    size_t size;     /* of the transform */
    Fourier fourier; /* twice that where it is odd, so that every other bin is wanted */
    Span *bins;      /* of each band */
    size_t bin_end;  /* of the fastest band */
    double *density; /* the sum so far */
} Periodogram;

static double resolving_size(const EstimatorPlan *plan) {
    return fmax(1, round(plan->rate / plan->resolution));
}

size_t periodogram_segment_size(const EstimatorPlan *plan) {
    return plan->method == ESTIMATOR_WELCH
               ? (size_t)fmin(resolving_size(plan), (double)plan->shortest)
               : plan->shortest;
}

double periodogram_taper_product(const EstimatorPlan *plan) {
    return isnan(plan->bandwidth) ? USUAL_PRODUCT
                                  : plan->bandwidth * (double)plan->shortest / (2 * plan->rate);
}

/* The bins within a band. One of no width has the nearest, if that is as near as the resolution
 * promises; the transform's size was rounded, so a little further counts too. */
static Span band_bins(const EstimatorPlan *plan, size_t band, size_t size) {
    double bins_per_hz = (double)size / plan->rate;
    double from = plan->bands[band].from * bins_per_hz;
    double to = plan->bands[band].to * bins_per_hz;
    Span bins = {(int64_t)ceil(from - 1e-9), (int64_t)(to + 1e-9) + 1};
    double allowed = plan->resolution * bins_per_hz / 2;
    if (from == to && fabs(from - round(from)) < allowed * 1.01) {
        bins = (Span){llround(from), llround(from) + 1};
    }
    return span_overlap(bins, (Span){1, (int64_t)(size / 2) + 1});
}

/* Multitapers smooth over more than a bin in any case, so their segments are padded with zeros
 * where a band would fall between bins. */
static size_t transform_size(const EstimatorPlan *plan) {
    size_t size = periodogram_segment_size(plan);
    for (size_t band = 0; plan->method == ESTIMATOR_MULTITAPER && band < plan->band_count; band++) {
        if (span_length(band_bins(plan, band, size)) <= 0) {
            return (size_t)clamp(resolving_size(plan), (Interval){(double)size, 64 * (double)size});
        }
    }
    return size;
}

size_t periodogram_bin_count(const EstimatorPlan *plan, size_t band) {
    int64_t count = span_length(band_bins(plan, band, transform_size(plan)));
    return count > 0 ? (size_t)count : 0;
}

static Tapers make_tapers(const EstimatorPlan *plan) {
    size_t size = periodogram_segment_size(plan);
    return plan->method == ESTIMATOR_WELCH ? tapers_hann(size)
                                           : tapers_slepian(size, periodogram_taper_product(plan));
}

static size_t hop(size_t segment_size) {
    return segment_size - segment_size / 2;
}

static size_t segment_count(size_t segment_size, size_t length) {
    return (length - segment_size) / hop(segment_size) + 1;
}

size_t periodogram_look_count(const EstimatorPlan *plan, size_t length) {
    Tapers tapers = make_tapers(plan);
    free(tapers.values);
    return segment_count(periodogram_segment_size(plan), length) * tapers.count;
}

/* Returns the segment's mean. */
VECTORISED static float read_segment(Periodogram *self, const RingBuffer *ring, size_t track,
                                     Span window, size_t segment) {
    size_t size = self->segment_size;
    int64_t first = window.first + (int64_t)(segment * hop(size));
    ring_read_floats(ring, track, (Span){first, first + (int64_t)size}, ring_at(ring, track, first),
                     self->segment);
    const Floats *values = (const Floats *)self->segment;
    Floats sum = {0};
    for (size_t i = 0; i < self->width / FLOAT_LANES; i++) {
        sum += values[i];
    }
    return floats_sum(sum) / (float)size;
}

VECTORISED static void transform_segment(Periodogram *self, float mean, size_t taper) {
    const Floats *weights = (const Floats *)(self->tapers + taper * self->width);
    const Floats *in = (const Floats *)self->segment;
    Floats *out = (Floats *)self->fourier.signal;
    for (size_t i = 0, count = self->width / FLOAT_LANES; i < count; i++) {
        out[i] = (in[i] - mean) * weights[i];
    }
    float complex *spectrum = self->fourier.spectrum;
    if (self->size % 2 == 0) {
        fourier_run(&self->fourier, self->bin_end);
        /* The bin at the Nyquist frequency has no mirror image to fold in. */
        spectrum[self->size / 2] *= (float)M_SQRT1_2;
        return;
    }
    fourier_run(&self->fourier, 2 * self->bin_end);
    for (size_t k = 1; k < self->bin_end; k++) {
        spectrum[k] = spectrum[2 * k];
    }
}

static void add_density(Periodogram *self, double gain) {
    for (size_t k = 0; k < self->bin_end; k++) {
        double complex bin = self->fourier.spectrum[k];
        self->density[k] += gain * gain * (creal(bin) * creal(bin) + cimag(bin) * cimag(bin));
    }
}

static void measure_window(Periodogram *self, const RingBuffer *ring, Span window, Pool pool,
                           float *power) {
    const EstimatorPlan *plan = &self->estimator.plan;
    size_t segments = segment_count(self->segment_size, (size_t)span_length(window));
    memset(self->density, 0, self->bin_end * sizeof(double));
    for (const size_t *track = pool.tracks; track < pool.tracks + pool.count; track++) {
        for (size_t segment = 0; segment < segments; segment++) {
            float mean = read_segment(self, ring, *track, window, segment);
            for (size_t taper = 0; taper < self->taper_count; taper++) {
                transform_segment(self, mean, taper);
                add_density(self, plan->gains[*track]);
            }
        }
    }
    for (size_t band = 0; band < plan->band_count; band++) {
        size_t bins = (size_t)span_length(self->bins[band]);
        power[band] = (float)(grid_sum(self->density + self->bins[band].first, bins) /
                              (double)(bins * segments * pool.count));
    }
}

static void measure(SpectralEstimator *estimator, Windows windows, float *power) {
    const EstimatorPlan *plan = &estimator->plan;
    for (size_t w = 0; w < windows.count; w++) {
        for (size_t output = 0; output < plan->output_count; output++, power += plan->band_count) {
            measure_window((Periodogram *)estimator, windows.ring, windows.spans[w],
                           plan->pools[output], power);
        }
    }
}

/* Returns the end of what it wrote. */
static float complex *copy_bins(const Periodogram *self, float gain, float complex *out) {
    const Span *end = self->bins + self->estimator.plan.band_count;
    for (const Span *band = self->bins; band < end;) {
        Span run = *band++;
        while (band < end && band->first == run.end) {
            run.end = band++->end;
        }
        fourier_copy(&self->fourier, run, gain, out);
        out += span_length(run);
    }
    return out;
}

static void transform(SpectralEstimator *estimator, Windows windows, float complex *coefficients) {
    Periodogram *self = (Periodogram *)estimator;
    const EstimatorPlan *plan = &estimator->plan;
    size_t tapers = self->taper_count;
    size_t looks = segment_count(self->segment_size, (size_t)span_length(*windows.spans)) * tapers;
    for (size_t w = 0; w < windows.count; w++) {
        for (size_t look = 0; look < looks; look++) {
            for (size_t track = 0; track < plan->track_count; track++) {
                float mean =
                    read_segment(self, windows.ring, track, windows.spans[w], look / tapers);
                transform_segment(self, mean, look % tapers);
                coefficients = copy_bins(self, (float)plan->gains[track], coefficients);
            }
        }
    }
}

static void release(SpectralEstimator *estimator) {
    Periodogram *self = (Periodogram *)estimator;
    fourier_free(&self->fourier);
    free(self->segment);
    free(self->tapers);
    free(self->bins);
    free(self->density);
    free(self);
}

SpectralEstimator *periodogram_new(const EstimatorPlan *plan) {
    size_t size = transform_size(plan);
    size_t segment_size = periodogram_segment_size(plan);
    size_t width = divide_up(segment_size, FLOAT_LANES) * FLOAT_LANES;
    Tapers tapers = make_tapers(plan);
    Periodogram *self = NEW(Periodogram, 1);
    *self = (Periodogram){
        .estimator = {.plan = *plan, .measure = measure, .transform = transform, .free = release},
        .segment_size = segment_size,
        .width = width,
        .taper_count = tapers.count,
        .tapers = NEW_ALIGNED(float, tapers.count *width),
        .segment = NEW_ALIGNED(float, width),
        .size = size,
        .fourier = fourier_new(size % 2 ? 2 * size : size),
        .bins = NEW(Span, plan->band_count),
        .density = NEW(double, size / 2 + 1),
    };
    for (size_t i = 0; i < tapers.count * segment_size; i++) {
        self->tapers[i / segment_size * width + i % segment_size] =
            (float)(tapers.values[i] * sqrt(2 / plan->rate));
    }
    free(tapers.values);
    for (size_t band = 0; band < plan->band_count; band++) {
        self->bins[band] = band_bins(plan, band, size);
        self->bin_end = size_max(self->bin_end, (size_t)self->bins[band].end);
    }
    return &self->estimator;
}
