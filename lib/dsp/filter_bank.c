/* Power from analytic filters, by overlap-save: the rows to measure are cut into tiles, and each is
 * transformed with a margin as long as the filters reach. Slow filters need long margins and fast
 * ones many bins, so filters are sorted into ranges of frequency, each with tiles of its own. */

#include "dsp/filter_bank.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "dsp/grid.h"
#include "dsp/instantaneous_power.h"
#include "dsp/sample_estimator.h"

#include <string.h>

/* Together these bound the bins that dsp/instant.h pairs up, whatever the bands. */
static const double RANGE_RATIO = 5; /* of a range's fastest filter to its slowest */
static const double TILE_MARGINS = 5;

/* Fewer would not repay a thread's start, or its own copy of the filters. */
enum { OUTPUTS_PER_THREAD = 16 };

/* Those of a band's filters that fall in one range. */
typedef struct {
    size_t band;
    int64_t reach;
    double weight; /* of each filter in the band's mean, and per Hz */
    InstantaneousPower *instant;
} Term;

typedef struct {
    int64_t margin;
    int64_t tile_length;
    Fourier fourier;
    size_t bin_count; /* that any term reads */
    size_t term_count;
    Term *terms;
    bool spoilt;          /* the present tile has samples that are not finite */
    uint32_t *bad_before; /* and then, how many rows before each have one */
} Range;

/* What one thread needs to measure its share of the outputs. */
typedef struct {
    Span outputs;
    size_t range_count;
    Range *ranges;
} Crew;

typedef struct {
    SampleEstimator base;
    size_t crew_count;
    Crew *crews;
} FilterBank;

typedef struct {
    const FilterBank *bank;
    Windows windows;
    double *power;
} Request;

/* A Morlet band has a wavelet at each step of the resolution, and a Hilbert band one filter. */
static size_t filter_count(const EstimatorPlan *plan, size_t band) {
    double steps = (plan->bands[band].to - plan->bands[band].from) / plan->resolution;
    return plan->method == ESTIMATOR_MORLET ? (size_t)(steps + 1e-9) + 1 : 1;
}

static Interval filter_passband(const EstimatorPlan *plan, size_t band, size_t index) {
    if (plan->method == ESTIMATOR_MORLET) {
        double centre = (plan->bands[band].from + (double)index * plan->resolution) / plan->rate;
        return (Interval){centre, centre};
    }
    Interval edges = estimator_band_edges(plan, band);
    return (Interval){edges.from / plan->rate, edges.to / plan->rate};
}

Reach filter_bank_reach(const EstimatorPlan *plan, size_t band) {
    double reach = passband_reach(filter_passband(plan, band, 0));
    return (Reach){reach, reach};
}

/* Takes the band's filters, from `*taken` on, that are slower than `limit`. */
static void add_term(Range *range, const EstimatorPlan *plan, size_t band, size_t *taken,
                     double limit) {
    size_t total = filter_count(plan, band);
    OWNED Interval *passbands = NEW(Interval, total);
    size_t count = 0;
    while (*taken < total && filter_passband(plan, band, *taken).from < limit) {
        passbands[count++] = filter_passband(plan, band, (*taken)++);
    }
    if (count > 0) {
        InstantaneousPower *instant =
            instantaneous_power_new(passbands, count, range->fourier.size);
        range->bin_count = size_max(range->bin_count, instantaneous_power_bin_count(instant));
        range->terms[range->term_count++] = (Term){
            .band = band,
            .reach = (int64_t)passband_reach(passbands[0]),
            .weight = 1 / ((double)total * plan->rate),
            .instant = instant,
        };
    }
}

static Range range_new(const EstimatorPlan *plan, double slowest, size_t *taken) {
    size_t margin = (size_t)passband_reach((Interval){slowest, slowest});
    size_t tiles = (size_t)ceil((double)plan->extent / (TILE_MARGINS * (double)margin));
    size_t size = fourier_size(divide_up(plan->extent, tiles) + 2 * margin);
    Range range = {
        .margin = (int64_t)margin,
        .tile_length = (int64_t)(size - 2 * margin),
        .fourier = fourier_new(size),
        .terms = NEW(Term, plan->band_count),
        .bad_before = NEW(uint32_t, size + 1),
    };
    for (size_t band = 0; band < plan->band_count; band++) {
        add_term(&range, plan, band, &taken[band], slowest * RANGE_RATIO);
    }
    return range;
}

/* Infinite when every filter has been taken. */
static double slowest_left(const EstimatorPlan *plan, const size_t *taken) {
    double slowest = INFINITY;
    for (size_t band = 0; band < plan->band_count; band++) {
        if (taken[band] < filter_count(plan, band)) {
            slowest = fmin(slowest, filter_passband(plan, band, taken[band]).from);
        }
    }
    return slowest;
}

/* Takes the first finite value from the rest, and zeroes and flags those that are not finite. */
static void set_aside_bad(double *values, size_t count, uint32_t *flags) {
    double level = NAN;
    for (size_t i = 0; i < count; i++) {
        bool finite = isfinite(values[i]);
        level = isfinite(level) ? level : values[i];
        flags[i] |= !finite;
        values[i] = finite ? values[i] - level : 0;
    }
}

/* Transforms the rows `known` of a track, placed as in a frame that starts at row `origin`. */
static void transform(Range *range, const RingBuffer *ring, size_t track, int64_t origin,
                      Span known) {
    Fourier *fourier = &range->fourier;
    size_t offset = (size_t)(known.first - origin);
    size_t count = (size_t)span_length(known);
    double *values = fourier->signal + offset;
    memset(fourier->signal, 0, offset * sizeof(double));
    memset(values + count, 0, (fourier->size - offset - count) * sizeof(double));
    ring_read(ring, track, known, ring_at(ring, track, known.first), values);
    fourier_forward(fourier, range->bin_count);
    if (isfinite(creal(fourier->spectrum[0]))) {
        return;
    }
    range->spoilt = true;
    ring_read(ring, track, known, 0, values);
    set_aside_bad(values, count, range->bad_before + offset + 1);
    fourier_forward(fourier, range->bin_count);
}

/* The mean over a window of the part of it that lies in the tile, given as rows of the frame. */
static double share_of(const Range *range, const Term *term, Span part, int64_t length) {
    if (range->spoilt &&
        range->bad_before[part.first - term->reach] != range->bad_before[part.end + term->reach]) {
        return NAN;
    }
    double sum = grid_sum(range->fourier.signal + part.first, (size_t)span_length(part));
    return fmax(sum, 0) * term->weight / (double)length;
}

static void measure_tile(const SpectralEstimator *estimator, Range *range, Span tile, size_t output,
                         Windows windows, double *power) {
    const EstimatorPlan *plan = &estimator->plan;
    Span frame = {tile.first - range->margin, tile.end + range->margin};
    size_t pool = estimator_pool_size(plan);
    for (size_t track = output; track < output + pool; track++) {
        transform(range, &estimator->ring, track, frame.first,
                  span_overlap(frame, windows.stretch));
        for (size_t t = 0; t < range->term_count; t++) {
            instantaneous_power_add(range->terms[t].instant, range->fourier.spectrum,
                                    plan->gains[track]);
        }
    }
    for (size_t i = 0; range->spoilt && i < range->fourier.size; i++) {
        range->bad_before[i + 1] += range->bad_before[i];
    }
    for (const Term *term = range->terms; term < range->terms + range->term_count; term++) {
        instantaneous_power_take(term->instant, &range->fourier);
        for (size_t w = 0; w < windows.count && windows.starts[w] < tile.end; w++) {
            Span window = {windows.starts[w], windows.starts[w] + windows.length};
            Span part = span_overlap(window, tile);
            part = (Span){part.first - frame.first, part.end - frame.first};
            estimator_result(plan, power, w, output)[term->band] +=
                share_of(range, term, part, windows.length) / (double)pool;
        }
    }
    if (range->spoilt) {
        memset(range->bad_before, 0, (range->fourier.size + 1) * sizeof(uint32_t));
        range->spoilt = false;
    }
}

static void measure_range(const SpectralEstimator *estimator, Range *range, Span outputs,
                          Windows windows, double *power) {
    int64_t end = windows.starts[windows.count - 1] + windows.length;
    for (int64_t first = windows.starts[0]; first < end; first += range->tile_length) {
        while (windows.starts[0] + windows.length <= first) {
            windows.starts++;
            windows.count--;
            power = estimator_result(&estimator->plan, power, 1, 0);
        }
        Span tile = span_overlap((Span){first, first + range->tile_length}, (Span){first, end});
        for (int64_t output = outputs.first; output < outputs.end; output++) {
            measure_tile(estimator, range, tile, (size_t)output, windows, power);
        }
    }
}

static void measure_share(void *context, size_t index) {
    const Request *request = context;
    const Crew *crew = &request->bank->crews[index];
    for (size_t r = 0; r < crew->range_count; r++) {
        measure_range(&request->bank->base.estimator, &crew->ranges[r], crew->outputs,
                      request->windows, request->power);
    }
}

static void measure(SpectralEstimator *estimator, Windows windows, double *power) {
    const FilterBank *self = (FilterBank *)estimator;
    parallel_for(self->crew_count, measure_share, &(Request){self, windows, power});
}

static Crew crew_new(const EstimatorPlan *plan, Span outputs) {
    Crew crew = {.outputs = outputs};
    OWNED size_t *taken = NEW(size_t, plan->band_count);
    while (isfinite(slowest_left(plan, taken))) {
        RESIZE(crew.ranges, crew.range_count + 1);
        crew.ranges[crew.range_count++] = range_new(plan, slowest_left(plan, taken), taken);
    }
    return crew;
}

static void crew_free(Crew *crew) {
    for (Range *range = crew->ranges; range < crew->ranges + crew->range_count; range++) {
        for (size_t t = 0; t < range->term_count; t++) {
            instantaneous_power_free(range->terms[t].instant);
        }
        fourier_free(&range->fourier);
        free(range->terms);
        free(range->bad_before);
    }
    free(crew->ranges);
}

static void release(SpectralEstimator *estimator) {
    FilterBank *self = (FilterBank *)estimator;
    for (size_t i = 0; i < self->crew_count; i++) {
        crew_free(&self->crews[i]);
    }
    sample_estimator_release(&self->base);
    free(self->crews);
    free(self);
}

SpectralEstimator *filter_bank_new(const EstimatorPlan *plan) {
    FilterBank *self = NEW(FilterBank, 1);
    sample_estimator_init(&self->base, plan);
    self->base.estimator.measure = measure;
    self->base.estimator.free = release;
    size_t outputs = estimator_output_count(plan);
    self->crew_count = size_min(parallel_threads(), divide_up(outputs, OUTPUTS_PER_THREAD));
    self->crews = NEW(Crew, self->crew_count);
    for (size_t i = 0; i < self->crew_count; i++) {
        self->crews[i] = crew_new(plan, (Span){(int64_t)(outputs * i / self->crew_count),
                                               (int64_t)(outputs * (i + 1) / self->crew_count)});
    }
    return &self->base.estimator;
}
