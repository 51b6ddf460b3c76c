#include "bandpower/epoch_sampler.h"

#include "base/memory.h"
#include "dsp/methods.h"
#include "signal/channels.h"

#include <string.h>

enum { MAX_READINGS = 1 << 24 /* of one series */ };

static double window_rows(const EpochSampler *sampler, Interval window) {
    return round((window.to - window.from) * sampler->signal->rate);
}

size_t sampler_reading_count(const EpochSampler *sampler) {
    return estimator_output_count(&sampler->plan) * sampler->plan.band_count;
}

static void choose_channels(EpochSampler *sampler) {
    const Signal *signal = sampler->signal;
    sampler->plan.channels = sampler->channels = NEW(size_t, signal->channel_count);
    sampler->plan.gains = sampler->gains = NEW(double, signal->channel_count);
    for (size_t c = 0; c < signal->channel_count; c++) {
        if (!signal->channels[c].auxiliary) {
            sampler->gains[sampler->plan.channel_count] = signal->channels[c].gain;
            sampler->channels[sampler->plan.channel_count++] = c;
        }
    }
}

static bool check_bands(EpochSampler *sampler, const PowerSettings *settings, Error *err) {
    sampler->reaches = NEW(Reach, settings->band_count);
    for (size_t band = 0; band < settings->band_count; band++) {
        const char *what = power_is_spectrum(settings)
                               ? "--spectrum"
                               : intern_format("--band %s", settings->band_texts.items[band]);
        if (!signal_check_frequency(sampler->signal, what, settings->bands[band].to, true, err)) {
            return false;
        }
        Reach reach = sampler->reaches[band] = estimator_reach(&sampler->plan, band);
        sampler->reach.before = fmax(sampler->reach.before, reach.before);
        sampler->reach.after = fmax(sampler->reach.after, reach.after);
    }
    return true;
}

static bool check_held(const EpochSampler *sampler, double rows, const char *remedy, Error *err) {
    /* Besides the ring, a transform of what is held takes some forty doubles a row. */
    size_t row_size = (estimator_track_count(&sampler->plan) + 80) * sizeof(float);
    return signal_check_held(sampler->signal, rows, row_size, remedy, err);
}

static bool fit_series(EpochSampler *sampler, const WindowSeries *models, size_t count,
                       Error *err) {
    double rate = sampler->signal->rate;
    double shortest = INFINITY;
    double extent = 0;
    for (const WindowSeries *model = models; model < models + count; model++) {
        double rows = window_rows(sampler, model->window);
        if (model->step > 0 && model->step * rate < 1 - 1e-3) {
            return FAIL(err, "--every %g is less than a sample at %g Hz; raise it", model->step,
                        rate);
        }
        if (model->count * sampler_reading_count(sampler) > MAX_READINGS) {
            return FAIL(err, "a row would have over %d results; raise --every or --resolution",
                        MAX_READINGS);
        }
        shortest = fmin(shortest, rows);
        extent = fmax(extent, rows + ceil((double)(model->count - 1) * model->step * rate));
    }
    if (shortest < 1) {
        return FAIL(err, "a window is less than a sample at %g Hz; make it longer", rate);
    }
    /* Rounding may put a window, and the time at which it falls due, a row or two later. */
    sampler->needed = extent + sampler->reach.before + sampler->reach.after + 4 +
                      (double)tiles_chunk(sampler->signal->channel_count);
    if (!check_held(sampler, sampler->needed,
                    "downsample first, shorten the window or raise the lowest band", err)) {
        return false;
    }
    sampler->plan.shortest = (size_t)shortest;
    sampler->plan.extent = (size_t)extent;
    return true;
}

static bool check_resolution(const EstimatorPlan *plan, Error *err) {
    for (size_t band = 0; band < plan->band_count; band++) {
        if (!estimator_resolves(plan, band)) {
            return FAIL(err,
                        "--method welch has no bin from %g to %g Hz; lengthen the window, or "
                        "change --resolution",
                        plan->bands[band].from, plan->bands[band].to);
        }
    }
    return true;
}

bool sampler_init(EpochSampler *sampler, const PowerSettings *settings, const Signal *signal,
                  const WindowSeries *models, size_t model_count, Error *err) {
    const char *unit = signal_neural_unit(signal, err);
    if (!unit && settings->per_channel && signal_require_neural(signal, err)) {
        unit = "unit"; /* channels that are not averaged may each keep their own */
    }
    if (!unit) {
        return false;
    }
    sampler->signal = signal;
    sampler->unit = *unit ? intern_format("%s^2/Hz", unit) : intern("1/Hz");
    sampler->plan = (EstimatorPlan){
        .method = settings->method,
        .layout = signal_layout(signal),
        .rate = signal->rate,
        .per_channel = settings->per_channel,
        .band_count = settings->band_count,
        .bands = settings->bands,
        .resolution = settings->resolution,
    };
    choose_channels(sampler);
    return check_bands(sampler, settings, err) && fit_series(sampler, models, model_count, err) &&
           check_resolution(&sampler->plan, err);
}

void sampler_free(EpochSampler *sampler) {
    if (sampler->estimator) {
        sampler->estimator->free(sampler->estimator);
    }
    free(sampler->reaches);
    free(sampler->channels);
    free(sampler->gains);
    free(sampler->stretches);
    free(sampler->starts);
    free(sampler->power);
    *sampler = (EpochSampler){0};
}

static void pass_rows(EpochSampler *sampler, Block *block, size_t count) {
    sampler->stretches[sampler->stretch_count - 1].rows.end = sampler->estimator->ring.end;
    block->start += (int64_t)count;
    block->count -= count;
    block->samples = (const char *)block->samples + count * signal_row_size(sampler->signal);
}

bool sampler_record(EpochSampler *sampler, Block *block, double history, Error *err) {
    if (!sampler->estimator) {
        double rows = sampler->needed + history * sampler->signal->rate;
        if (!check_held(sampler, rows, "downsample first or lower --history", err)) {
            return false;
        }
        sampler->plan.capacity = (size_t)rows;
        sampler->estimator = estimator_new(&sampler->plan);
    }
    SpectralEstimator *estimator = sampler->estimator;
    bool fresh = !sampler->in_stretch;
    sampler->in_stretch = true;
    if (fresh) {
        RESERVE(sampler->stretches, sampler->stretch_capacity, sampler->stretch_count + 1);
        sampler->stretches[sampler->stretch_count++] =
            (RingStretch){block->clock,
                          block_time(block, sampler->signal, 0),
                          {estimator->ring.end, estimator->ring.end}};
    }
    size_t count = size_min(block->count, tiles_chunk(sampler->signal->channel_count));
    estimator->record(estimator, (Rows){block->samples, count}, fresh);
    pass_rows(sampler, block, count);
    return true;
}

void sampler_skip(EpochSampler *sampler, Block *block, int64_t clock, double time) {
    double spare =
        (time - block_time(block, sampler->signal, 0)) * sampler->signal->rate - sampler->needed;
    /* The causal filters remember every sample. */
    if (sampler->plan.method != ESTIMATOR_CAUSAL && (clock > block->clock || spare > 0)) {
        size_t count =
            clock > block->clock ? block->count : (size_t)fmin(spare, (double)block->count);
        sampler->estimator->ring.end += (int64_t)count;
        pass_rows(sampler, block, count);
    }
}

double series_time(const WindowSeries *series, size_t i) {
    return series->anchor + power_multiple(series->first + (double)i, series->step);
}

const RingStretch *sampler_stretch(const EpochSampler *sampler) {
    return &sampler->stretches[sampler->stretch_count - 1];
}

double sampler_due(const EpochSampler *sampler, const WindowSeries *series) {
    double rows = window_rows(sampler, series->window) + sampler->reach.after + 0.75;
    return series_time(series, series->count - 1) + series->window.from +
           rows / sampler->signal->rate;
}

bool sampler_has_reached(const EpochSampler *sampler, int64_t clock, double time) {
    if (sampler->stretch_count == 0) {
        return false;
    }
    const RingStretch *latest = sampler_stretch(sampler);
    double end = latest->origin + (double)span_length(latest->rows) / sampler->signal->rate;
    return clock < latest->clock || (clock == latest->clock && time <= end);
}

Interval sampler_locate(const EpochSampler *sampler, const RingStretch *stretch,
                        const WindowSeries *series, size_t i) {
    double delay = series_time(series, i) - stretch->origin + series->window.from;
    double first = floor(delay * sampler->signal->rate + 0.5);
    return (Interval){first, first + window_rows(sampler, series->window)};
}

/* The last stretch of the series' clock that begins by the start of window i, or failing that its
 * first. NULL if the clock has none. */
static const RingStretch *find_stretch(const EpochSampler *sampler, const WindowSeries *series,
                                       size_t i) {
    size_t low = 0;
    for (size_t high = sampler->stretch_count; low < high;) {
        size_t middle = (low + high) / 2;
        const RingStretch *stretch = &sampler->stretches[middle];
        if (stretch->clock < series->clock ||
            (stretch->clock == series->clock &&
             sampler_locate(sampler, stretch, series, i).from >= 0)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    if (low > 0 && sampler->stretches[low - 1].clock == series->clock) {
        return &sampler->stretches[low - 1];
    }
    bool found = low < sampler->stretch_count && sampler->stretches[low].clock == series->clock;
    return found ? &sampler->stretches[low] : NULL;
}

/* Whether a stretch has the rows of a window, and `reach` more around them. */
static PowerStatus coverage(const EpochSampler *sampler, const RingStretch *stretch, Interval rows,
                            Reach reach) {
    double length = (double)span_length(stretch->rows);
    bool early = rows.from < reach.before;
    bool late = rows.to + reach.after > length;
    bool follows = stretch > sampler->stretches && stretch[-1].clock == stretch->clock;
    bool precedes = stretch < sampler_stretch(sampler) && stretch[1].clock == stretch->clock;
    if ((early && follows) || (late && precedes && rows.to > 0)) {
        return POWER_GAP;
    }
    if (rows.to <= 0 || rows.from >= length) {
        return POWER_OUTSIDE;
    }
    return early || late ? POWER_EDGE : POWER_OK;
}

/* POWER_OK when the window lies in the stretch, and the ring still has what it needs. */
static PowerStatus window_status(const EpochSampler *sampler, const RingStretch *stretch,
                                 Interval rows) {
    const RingBuffer *ring = &sampler->estimator->ring;
    PowerStatus status = coverage(sampler, stretch, rows, (Reach){0, 0});
    double oldest = (double)stretch->rows.first + fmax(rows.from - sampler->reach.before, 0);
    bool lost = oldest < (double)ring->end - (double)ring->capacity;
    return status == POWER_OK && lost ? POWER_LATE : status;
}

void readings_fail(Reading *readings, size_t count, PowerStatus status) {
    for (size_t i = 0; i < count; i++) {
        readings[i] = (Reading){NAN, status};
    }
}

static Reading judge(double power, PowerStatus covered) {
    if (covered != POWER_OK || !isfinite(power)) {
        return (Reading){NAN, covered != POWER_OK ? covered : POWER_BAD_SAMPLES};
    }
    return (Reading){power, power > 0 ? POWER_OK : POWER_FLAT};
}

static void measure_windows(EpochSampler *sampler, const RingStretch *stretch, Windows windows,
                            Reading *readings) {
    size_t count = sampler_reading_count(sampler);
    size_t band_count = sampler->plan.band_count;
    RESERVE(sampler->power, sampler->power_capacity, windows.count * count);
    memset(sampler->power, 0, windows.count * count * sizeof(double));
    sampler->estimator->measure(sampler->estimator, windows, sampler->power);
    for (size_t w = 0; w < windows.count; w++) {
        double first = (double)(windows.starts[w] - stretch->rows.first);
        Interval rows = {first, first + (double)windows.length};
        for (size_t band = 0; band < band_count; band++) {
            PowerStatus covered = coverage(sampler, stretch, rows, sampler->reaches[band]);
            for (size_t i = w * count + band; i < (w + 1) * count; i += band_count) {
                readings[i] = judge(sampler->power[i], covered);
            }
        }
    }
}

/* Settles window `first`, with those after it that share its stretch, and says how many. */
static size_t measure_from(EpochSampler *sampler, const WindowSeries *series, size_t first,
                           Reading *readings) {
    const RingStretch *stretch = find_stretch(sampler, series, first);
    PowerStatus status = POWER_OUTSIDE;
    size_t count = 0;
    for (; stretch && first + count < series->count; count++) {
        Interval rows = sampler_locate(sampler, stretch, series, first + count);
        status = window_status(sampler, stretch, rows);
        if (status != POWER_OK) {
            break;
        }
        sampler->starts[count] = stretch->rows.first + (int64_t)rows.from;
    }
    if (count == 0) {
        readings_fail(readings, sampler_reading_count(sampler), status);
        return 1;
    }
    Windows windows = {stretch->rows, sampler->starts, count,
                       (int64_t)window_rows(sampler, series->window)};
    measure_windows(sampler, stretch, windows, readings);
    return count;
}

void sampler_measure(EpochSampler *sampler, const WindowSeries *series, Reading *readings) {
    RESERVE(sampler->starts, sampler->start_capacity, series->count);
    for (size_t i = 0; i < series->count;) {
        i += measure_from(sampler, series, i, readings + i * sampler_reading_count(sampler));
    }
}
