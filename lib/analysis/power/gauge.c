#include "analysis/power/gauge.h"

#include "analysis/signal/channels.h"
#include "base/memory.h"
#include "dsp/methods.h"

#include <string.h>

enum { MAX_READINGS = 1 << 24 /* of one series */ };

static double window_rows(const Gauge *gauge, Interval window) {
    return round((window.to - window.from) * gauge->signal->rate);
}

size_t gauge_reading_count(const Gauge *gauge) {
    return meter_output_count(&gauge->plan) * gauge->plan.band_count;
}

static void choose_channels(Gauge *gauge) {
    const Signal *signal = gauge->signal;
    gauge->plan.channels = gauge->channels = NEW(size_t, signal->channel_count);
    gauge->plan.gains = gauge->gains = NEW(double, signal->channel_count);
    for (size_t c = 0; c < signal->channel_count; c++) {
        if (!signal->channels[c].auxiliary) {
            gauge->gains[gauge->plan.channel_count] = signal->channels[c].gain;
            gauge->channels[gauge->plan.channel_count++] = c;
        }
    }
}

static bool check_bands(Gauge *gauge, const PowerSettings *settings, Error *err) {
    gauge->reaches = NEW(Reach, settings->band_count);
    for (size_t band = 0; band < settings->band_count; band++) {
        const char *what = power_is_spectrum(settings)
                               ? "--spectrum"
                               : intern_format("--band %s", settings->band_texts.items[band]);
        if (!signal_check_frequency(gauge->signal, what, settings->bands[band].to, true, err)) {
            return false;
        }
        Reach reach = gauge->reaches[band] = meter_reach(&gauge->plan, band);
        gauge->reach.before = fmax(gauge->reach.before, reach.before);
        gauge->reach.after = fmax(gauge->reach.after, reach.after);
    }
    return true;
}

static bool check_held(const Gauge *gauge, double rows, const char *remedy, Error *err) {
    /* Besides the tape, a transform of what is held takes some forty doubles a row. */
    size_t row_size = (meter_track_count(&gauge->plan) + 80) * sizeof(float);
    return signal_check_held(gauge->signal, rows, row_size, remedy, err);
}

static bool fit_series(Gauge *gauge, const WindowSeries *models, size_t count, Error *err) {
    double rate = gauge->signal->rate;
    double shortest = INFINITY;
    double extent = 0;
    for (const WindowSeries *model = models; model < models + count; model++) {
        double rows = window_rows(gauge, model->window);
        if (model->step > 0 && model->step * rate < 1 - 1e-3) {
            return FAIL(err, "--every %g is less than a sample at %g Hz; raise it", model->step,
                        rate);
        }
        if (model->count * gauge_reading_count(gauge) > MAX_READINGS) {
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
    gauge->needed = extent + gauge->reach.before + gauge->reach.after + 4 +
                    (double)strips_chunk(gauge->signal->channel_count);
    if (!check_held(gauge, gauge->needed,
                    "downsample first, shorten the window or raise the lowest band", err)) {
        return false;
    }
    gauge->plan.shortest = (size_t)shortest;
    gauge->plan.extent = (size_t)extent;
    return true;
}

static bool check_resolution(const MeterPlan *plan, Error *err) {
    for (size_t band = 0; band < plan->band_count; band++) {
        if (!meter_resolves(plan, band)) {
            return FAIL(err,
                        "--method welch has no bin from %g to %g Hz; lengthen the window, or "
                        "change --resolution",
                        plan->bands[band].from, plan->bands[band].to);
        }
    }
    return true;
}

bool gauge_init(Gauge *gauge, const PowerSettings *settings, const Signal *signal,
                const WindowSeries *models, size_t model_count, Error *err) {
    const char *unit = signal_neural_unit(signal, err);
    if (!unit && settings->per_channel && signal_require_neural(signal, err)) {
        unit = "unit"; /* channels that are not averaged may each keep their own */
    }
    if (!unit) {
        return false;
    }
    gauge->signal = signal;
    gauge->unit = *unit ? intern_format("%s^2/Hz", unit) : intern("1/Hz");
    gauge->plan = (MeterPlan){
        .method = settings->method,
        .layout = signal_layout(signal),
        .rate = signal->rate,
        .per_channel = settings->per_channel,
        .band_count = settings->band_count,
        .bands = settings->bands,
        .resolution = settings->resolution,
    };
    choose_channels(gauge);
    return check_bands(gauge, settings, err) && fit_series(gauge, models, model_count, err) &&
           check_resolution(&gauge->plan, err);
}

void gauge_free(Gauge *gauge) {
    if (gauge->meter) {
        gauge->meter->free(gauge->meter);
    }
    free(gauge->reaches);
    free(gauge->channels);
    free(gauge->gains);
    free(gauge->stretches);
    free(gauge->starts);
    free(gauge->power);
    *gauge = (Gauge){0};
}

static void pass_rows(Gauge *gauge, Block *block, size_t count) {
    gauge->stretches[gauge->stretch_count - 1].rows.end = gauge->meter->tape.end;
    block->start += (int64_t)count;
    block->count -= count;
    block->samples = (const char *)block->samples + count * signal_row_size(gauge->signal);
}

bool gauge_record(Gauge *gauge, Block *block, double history, Error *err) {
    if (!gauge->meter) {
        double rows = gauge->needed + history * gauge->signal->rate;
        if (!check_held(gauge, rows, "downsample first or lower --history", err)) {
            return false;
        }
        gauge->plan.capacity = (size_t)rows;
        gauge->meter = meter_new(&gauge->plan);
    }
    Meter *meter = gauge->meter;
    bool fresh = !gauge->in_stretch;
    gauge->in_stretch = true;
    if (fresh) {
        RESERVE(gauge->stretches, gauge->stretch_capacity, gauge->stretch_count + 1);
        gauge->stretches[gauge->stretch_count++] = (TapeStretch){
            block->clock, block_time(block, gauge->signal, 0), {meter->tape.end, meter->tape.end}};
    }
    size_t count = size_min(block->count, strips_chunk(gauge->signal->channel_count));
    meter->record(meter, (Rows){block->samples, count}, fresh);
    pass_rows(gauge, block, count);
    return true;
}

void gauge_skip(Gauge *gauge, Block *block, int64_t clock, double time) {
    double spare =
        (time - block_time(block, gauge->signal, 0)) * gauge->signal->rate - gauge->needed;
    /* The causal filters remember every sample. */
    if (gauge->plan.method != METER_CAUSAL && (clock > block->clock || spare > 0)) {
        size_t count =
            clock > block->clock ? block->count : (size_t)fmin(spare, (double)block->count);
        gauge->meter->tape.end += (int64_t)count;
        pass_rows(gauge, block, count);
    }
}

double series_time(const WindowSeries *series, size_t i) {
    return series->anchor + power_multiple(series->first + (double)i, series->step);
}

const TapeStretch *gauge_stretch(const Gauge *gauge) {
    return &gauge->stretches[gauge->stretch_count - 1];
}

double gauge_due(const Gauge *gauge, const WindowSeries *series) {
    double rows = window_rows(gauge, series->window) + gauge->reach.after + 0.75;
    return series_time(series, series->count - 1) + series->window.from +
           rows / gauge->signal->rate;
}

bool gauge_has_reached(const Gauge *gauge, int64_t clock, double time) {
    if (gauge->stretch_count == 0) {
        return false;
    }
    const TapeStretch *latest = gauge_stretch(gauge);
    double end = latest->origin + (double)span_length(latest->rows) / gauge->signal->rate;
    return clock < latest->clock || (clock == latest->clock && time <= end);
}

Interval gauge_locate(const Gauge *gauge, const TapeStretch *stretch, const WindowSeries *series,
                      size_t i) {
    double delay = series_time(series, i) - stretch->origin + series->window.from;
    double first = floor(delay * gauge->signal->rate + 0.5);
    return (Interval){first, first + window_rows(gauge, series->window)};
}

/* The last stretch of the series' clock that begins by the start of window i, or failing that its
 * first. NULL if the clock has none. */
static const TapeStretch *find_stretch(const Gauge *gauge, const WindowSeries *series, size_t i) {
    size_t low = 0;
    for (size_t high = gauge->stretch_count; low < high;) {
        size_t middle = (low + high) / 2;
        const TapeStretch *stretch = &gauge->stretches[middle];
        if (stretch->clock < series->clock || (stretch->clock == series->clock &&
                                               gauge_locate(gauge, stretch, series, i).from >= 0)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    if (low > 0 && gauge->stretches[low - 1].clock == series->clock) {
        return &gauge->stretches[low - 1];
    }
    bool found = low < gauge->stretch_count && gauge->stretches[low].clock == series->clock;
    return found ? &gauge->stretches[low] : NULL;
}

/* Whether a stretch has the rows of a window, and `reach` more around them. */
static PowerStatus coverage(const Gauge *gauge, const TapeStretch *stretch, Interval rows,
                            Reach reach) {
    double length = (double)span_length(stretch->rows);
    bool early = rows.from < reach.before;
    bool late = rows.to + reach.after > length;
    bool follows = stretch > gauge->stretches && stretch[-1].clock == stretch->clock;
    bool precedes = stretch < gauge_stretch(gauge) && stretch[1].clock == stretch->clock;
    if ((early && follows) || (late && precedes && rows.to > 0)) {
        return POWER_GAP;
    }
    if (rows.to <= 0 || rows.from >= length) {
        return POWER_OUTSIDE;
    }
    return early || late ? POWER_EDGE : POWER_OK;
}

/* POWER_OK when the window lies in the stretch, and the tape still has what it needs. */
static PowerStatus window_status(const Gauge *gauge, const TapeStretch *stretch, Interval rows) {
    const Tape *tape = &gauge->meter->tape;
    PowerStatus status = coverage(gauge, stretch, rows, (Reach){0, 0});
    double oldest = (double)stretch->rows.first + fmax(rows.from - gauge->reach.before, 0);
    bool lost = oldest < (double)tape->end - (double)tape->capacity;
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

static void measure_windows(Gauge *gauge, const TapeStretch *stretch, Windows windows,
                            Reading *readings) {
    size_t count = gauge_reading_count(gauge);
    size_t band_count = gauge->plan.band_count;
    RESERVE(gauge->power, gauge->power_capacity, windows.count * count);
    memset(gauge->power, 0, windows.count * count * sizeof(double));
    gauge->meter->measure(gauge->meter, windows, gauge->power);
    for (size_t w = 0; w < windows.count; w++) {
        double first = (double)(windows.starts[w] - stretch->rows.first);
        Interval rows = {first, first + (double)windows.length};
        for (size_t band = 0; band < band_count; band++) {
            PowerStatus covered = coverage(gauge, stretch, rows, gauge->reaches[band]);
            for (size_t i = w * count + band; i < (w + 1) * count; i += band_count) {
                readings[i] = judge(gauge->power[i], covered);
            }
        }
    }
}

/* Settles window `first`, with those after it that share its stretch, and says how many. */
static size_t measure_from(Gauge *gauge, const WindowSeries *series, size_t first,
                           Reading *readings) {
    const TapeStretch *stretch = find_stretch(gauge, series, first);
    PowerStatus status = POWER_OUTSIDE;
    size_t count = 0;
    for (; stretch && first + count < series->count; count++) {
        Interval rows = gauge_locate(gauge, stretch, series, first + count);
        status = window_status(gauge, stretch, rows);
        if (status != POWER_OK) {
            break;
        }
        gauge->starts[count] = stretch->rows.first + (int64_t)rows.from;
    }
    if (count == 0) {
        readings_fail(readings, gauge_reading_count(gauge), status);
        return 1;
    }
    Windows windows = {stretch->rows, gauge->starts, count,
                       (int64_t)window_rows(gauge, series->window)};
    measure_windows(gauge, stretch, windows, readings);
    return count;
}

void gauge_measure(Gauge *gauge, const WindowSeries *series, Reading *readings) {
    RESERVE(gauge->starts, gauge->start_capacity, series->count);
    for (size_t i = 0; i < series->count;) {
        i += measure_from(gauge, series, i, readings + i * gauge_reading_count(gauge));
    }
}
