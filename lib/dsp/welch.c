/* Welch's method: the mean periodogram of Hann-tapered segments that overlap by half, each less its
 * own mean. */

#include "dsp/welch.h"

#include "base/memory.h"
#include "dsp/grid.h"
#include "dsp/sample_estimator.h"

#include <complex.h>
#include <string.h>

#include <fftw3.h>

typedef struct {
    SampleEstimator base;
    size_t size; /* of a segment, which may be odd */
    double *segment;
    double complex *spectrum;
    fftw_plan transform;
    double *taper;   /* scaled to give a one-sided density */
    Span *bins;      /* of each band */
    size_t bin_end;  /* of the fastest band */
    double *density; /* the sum so far */
} Welch;

VECTORISED static void centre_and_taper(double *values, const double *taper, size_t count) {
    double mean = grid_sum(values, count) / (double)count;
    size_t i = 0;
    for (; i + DOUBLE_LANES <= count; i += DOUBLE_LANES) {
        Doubles *lanes = (Doubles *)(values + i);
        *lanes = (*lanes - mean) * *(const Doubles *)(taper + i);
    }
    for (; i < count; i++) {
        values[i] = (values[i] - mean) * taper[i];
    }
}

static void add_segment(Welch *self, size_t track, int64_t first) {
    const SpectralEstimator *estimator = &self->base.estimator;

    ring_read(&estimator->ring, track, (Span){first, first + (int64_t)self->size},
              ring_at(&estimator->ring, track, first), self->segment);
    centre_and_taper(self->segment, self->taper, self->size);
    fftw_execute(self->transform);
    double weight = estimator->plan.gains[track] * estimator->plan.gains[track];
    for (size_t k = 0; k < self->bin_end; k++) {
        double complex bin = self->spectrum[k];
        self->density[k] += weight * (creal(bin) * creal(bin) + cimag(bin) * cimag(bin));
    }
}

static void measure_window(Welch *self, Span window, size_t output, double *power) {
    const EstimatorPlan *plan = &self->base.estimator.plan;
    int64_t size = (int64_t)self->size;
    size_t count = 0;
    memset(self->density, 0, self->bin_end * sizeof(double));
    for (size_t track = output; track < output + estimator_pool_size(plan); track++) {
        for (int64_t first = window.first; first + size <= window.end; first += size - size / 2) {
            add_segment(self, track, first);
            count++;
        }
    }
    /* The bin at the Nyquist frequency has no mirror image to fold in. */
    if (size % 2 == 0) {
        self->density[size / 2] /= 2;
    }
    for (size_t band = 0; band < plan->band_count; band++) {
        size_t bins = (size_t)span_length(self->bins[band]);
        power[band] +=
            grid_sum(self->density + self->bins[band].first, bins) / (double)(bins * count);
    }
}

static void measure(SpectralEstimator *estimator, Windows windows, double *power) {
    for (size_t w = 0; w < windows.count; w++) {
        Span window = {windows.starts[w], windows.starts[w] + windows.length};
        for (size_t output = 0; output < estimator_output_count(&estimator->plan); output++) {
            measure_window((Welch *)estimator, window, output,
                           estimator_result(&estimator->plan, power, w, output));
        }
    }
}

static void release(SpectralEstimator *estimator) {
    Welch *self = (Welch *)estimator;
    sample_estimator_release(&self->base);
    fftw_destroy_plan(self->transform);
    free(self->segment);
    free(self->spectrum);
    free(self->taper);
    free(self->bins);
    free(self->density);
    free(self);
}

static double *hann_taper(size_t size, double rate) {
    double *taper = NEW(double, size);
    double energy = 0;
    for (size_t i = 0; i < size; i++) {
        taper[i] = 1 - cos(2 * M_PI * (double)i / (double)size);
        energy += taper[i] * taper[i];
    }
    for (size_t i = 0; i < size; i++) {
        taper[i] *= sqrt(2 / (rate * energy));
    }
    return taper;
}

static size_t segment_size(const EstimatorPlan *plan) {
    return (size_t)fmin(fmax(1, round(plan->rate / plan->resolution)), (double)plan->shortest);
}

/* The bins within a band. One of no width has the nearest, if that is as near as the resolution
 * promises; the segment's length was rounded, so a little further counts too. */
static Span band_bins(const EstimatorPlan *plan, size_t band) {
    size_t size = segment_size(plan);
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

bool welch_resolves(const EstimatorPlan *plan, size_t band) {
    return span_length(band_bins(plan, band)) > 0;
}

SpectralEstimator *welch_new(const EstimatorPlan *plan) {
    Welch *self = NEW(Welch, 1);
    sample_estimator_init(&self->base, plan);
    self->base.estimator.measure = measure;
    self->base.estimator.free = release;
    size_t size = segment_size(plan);
    self->size = size;
    self->segment = NEW_ALIGNED(double, size);
    self->spectrum = NEW_ALIGNED(double complex, size / 2 + 1);
    self->transform = fftw_plan_dft_r2c_1d((int)size, self->segment, self->spectrum, FFTW_ESTIMATE);
    self->taper = hann_taper(size, plan->rate);
    self->density = NEW(double, size / 2 + 1);
    self->bins = NEW(Span, plan->band_count);
    for (size_t band = 0; band < plan->band_count; band++) {
        self->bins[band] = band_bins(plan, band);
        self->bin_end = size_max(self->bin_end, (size_t)self->bins[band].end);
    }
    return &self->base.estimator;
}
