#include "epochs/sampler.h"

#include "base/memory.h"
#include "cli/report.h"
#include "dsp/deinterleave.h"
#include "signal/channels.h"

enum { CHUNK_VALUES = 1 << 14, LEAST_CHUNK = 32, MOST_CHUNK = 2048 };
/* Besides the ring, a transform of what is held takes some forty doubles a row. */
enum { WORKING_FLOATS = 80 };

static const char SHORTEN[] = "downsample first, shorten the window or raise the lowest band";

static size_t chunk_rows(const Sampler *sampler) {
    size_t rows = CHUNK_VALUES / sampler->signal->channel_count;
    return size_min(size_max(rows / FLOAT_LANES * FLOAT_LANES, LEAST_CHUNK), MOST_CHUNK);
}

static size_t ring_track_count(const SampleNeeds *needs) {
    return needs->recorder ? needs->outputs->count * needs->recorder->plan.band_count
                           : needs->outputs->track_count;
}

static bool check_held(const Sampler *sampler, double rows, size_t tracks, const char *remedy,
                       Error *err) {
    size_t row_size = (tracks + WORKING_FLOATS) * sizeof(float);
    return signal_check_held(sampler->signal, rows, row_size, remedy, err);
}

double sampler_window_rows(const Sampler *sampler, Interval window) {
    return round((window.to - window.from) * sampler->signal->rate);
}

bool sampler_init(Sampler *sampler, const Signal *signal, const WindowSeries *models,
                  size_t model_count, Error *err) {
    sampler->signal = signal;
    sampler->models = models;
    double shortest = INFINITY;
    double extent = 0;
    for (const WindowSeries *model = models; model < models + model_count; model++) {
        double rows = sampler_window_rows(sampler, model->window);
        if (model->step > 0 && model->step * signal->rate < 1 - 1e-3) {
            return FAIL(err, "--every %g is less than a sample at %g Hz; raise it", model->step,
                        signal->rate);
        }
        shortest = fmin(shortest, rows);
        extent = fmax(extent, rows + ceil((double)(model->count - 1) * model->step * signal->rate));
    }
    if (shortest < 1) {
        return FAIL(err, "a window is less than a sample at %g Hz; make it longer", signal->rate);
    }
    if (!check_held(sampler, extent, 1, SHORTEN, err)) {
        return false;
    }
    sampler->shortest = (size_t)shortest;
    sampler->extent = (size_t)extent;
    return true;
}

bool sampler_require(Sampler *sampler, SampleNeeds needs, Error *err) {
    sampler->needs = needs;
    /* Rounding may put a window, and the time at which it falls due, a row or two later. */
    sampler->needed = (double)(sampler->extent + chunk_rows(sampler)) + needs.reach.before +
                      needs.reach.after + 4;
    return check_held(sampler, sampler->needed, ring_track_count(&needs), SHORTEN, err);
}

void sampler_free(Sampler *sampler) {
    ring_free(&sampler->ring);
    bad_spans_free(&sampler->bad);
    bad_spans_free(&sampler->not_finite);
    free(sampler->levels);
    free(sampler->chunk);
    free(sampler->stretches);
    free(sampler->spans);
    free(sampler->held_counts);
    free(sampler->last_held);
    *sampler = (Sampler){0};
}

static bool make_ring(Sampler *sampler, double history, Error *err) {
    double rows = sampler->needed + history * sampler->signal->rate;
    size_t tracks = ring_track_count(&sampler->needs);
    if (!check_held(sampler, rows, tracks, "downsample first or lower --history", err)) {
        return false;
    }
    sampler->ring = ring_new(tracks, (size_t)rows);
    sampler->levels = NEW(double, sampler->signal->channel_count);
    sampler->chunk = NEW_ALIGNED(float, FLOAT_LANES *chunk_rows(sampler));
    sampler->held_counts = NEW(size_t, sampler->needs.outputs->track_count);
    sampler->last_held = NEW(size_t, sampler->needs.outputs->track_count);
    return true;
}

static void begin_stretch(Sampler *sampler, const Block *block) {
    const Signal *signal = sampler->signal;
    RESERVE(sampler->stretches, sampler->stretch_capacity, sampler->stretch_count + 1);
    sampler->stretches[sampler->stretch_count++] = (RingStretch){
        block->clock, block_time(block, signal, 0), {sampler->ring.end, sampler->ring.end}};
    samples_to_doubles(signal->type, block->samples, signal->channel_count, sampler->levels);
    for (size_t c = 0; c < signal->channel_count; c++) {
        bool usable = sampler->needs.centred && fabs(sampler->levels[c]) <= MAX_LEVEL;
        sampler->levels[c] = usable ? sampler->levels[c] : 0;
    }
}

static void zero_not_finite(Sampler *sampler, size_t channel, float *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        size_t first = i;
        for (; i < count && !isfinite(values[i]); i++) {
            values[i] = 0;
        }
        bad_spans_add(&sampler->not_finite,
                      (BadSpan){sampler->ring.end + (int64_t)first, sampler->ring.end + (int64_t)i,
                                (int32_t)channel, BAD_INVALID});
    }
}

/* How many tracks, from this one on, can be read together. */
static size_t adjacent_count(const Outputs *outputs, size_t track) {
    bool adjacent = track + FLOAT_LANES <= outputs->track_count;
    for (size_t i = 1; adjacent && i < FLOAT_LANES; i++) {
        adjacent = outputs->channels[track + i] == outputs->channels[track] + i;
    }
    return adjacent ? FLOAT_LANES : 1;
}

static void record_samples(Sampler *sampler, Rows rows) {
    const Outputs *outputs = sampler->needs.outputs;
    size_t stride = chunk_rows(sampler);
    for (size_t track = 0; track < outputs->track_count;) {
        AdjacentChannels channels = {outputs->channels[track], adjacent_count(outputs, track),
                                     sampler->levels};
        bool finite =
            deinterleave(rows, signal_layout(sampler->signal), channels, sampler->chunk, stride);
        for (size_t i = 0; i < channels.count; i++) {
            float *values = sampler->chunk + i * stride;
            if (!finite) {
                zero_not_finite(sampler, channels.first + i, values, rows.count);
            }
            ring_write(&sampler->ring, track++, values, rows.count);
        }
    }
    sampler->ring.end += (int64_t)rows.count;
}

static void pass_rows(Sampler *sampler, Block *block, size_t count) {
    sampler->stretches[sampler->stretch_count - 1].rows.end = sampler->ring.end;
    block->start += (int64_t)count;
    block->count -= count;
    block->samples = (const char *)block->samples + count * signal_row_size(sampler->signal);
}

bool sampler_record(Sampler *sampler, Block *block, double history, Error *err) {
    if (!sampler->ring.values && !make_ring(sampler, history, err)) {
        return false;
    }
    bool fresh = !sampler->in_stretch;
    sampler->in_stretch = true;
    if (fresh) {
        begin_stretch(sampler, block);
    }
    Block part = *block;
    part.count = size_min(block->count, chunk_rows(sampler));
    int64_t before = sampler->ring.end;
    bad_spans_add_all(&sampler->bad, &part, before - block->start);
    SpectralEstimator *recorder = sampler->needs.recorder;
    if (recorder) {
        recorder->record(recorder, &sampler->ring, (Rows){part.samples, part.count}, fresh);
    } else {
        record_samples(sampler, (Rows){part.samples, part.count});
    }
    int64_t capacity = (int64_t)sampler->ring.capacity;
    if (before / capacity != sampler->ring.end / capacity) {
        bad_spans_forget(&sampler->bad, sampler->ring.end - capacity);
        bad_spans_forget(&sampler->not_finite, sampler->ring.end - capacity);
    }
    pass_rows(sampler, block, part.count);
    return true;
}

void sampler_skip(Sampler *sampler, Block *block, int64_t clock, double time) {
    double spare =
        (time - block_time(block, sampler->signal, 0)) * sampler->signal->rate - sampler->needed;
    /* A recorder's filters remember every sample. */
    if (!sampler->needs.recorder && (clock > block->clock || spare > 0)) {
        size_t count =
            clock > block->clock ? block->count : (size_t)fmin(spare, (double)block->count);
        sampler->ring.end += (int64_t)count;
        pass_rows(sampler, block, count);
    }
}

const RingStretch *sampler_stretch(const Sampler *sampler) {
    return &sampler->stretches[sampler->stretch_count - 1];
}

double sampler_time(const Sampler *sampler) {
    const RingStretch *latest = sampler_stretch(sampler);
    return latest->origin + (double)span_length(latest->rows) / sampler->signal->rate;
}

double sampler_delay(const Sampler *sampler, const WindowSeries *series) {
    double rows = sampler_window_rows(sampler, series->window) + sampler->needs.reach.after + 0.75;
    return series_time(series, series->count - 1) - series->anchor + series->window.from +
           rows / sampler->signal->rate;
}

Interval sampler_locate(const Sampler *sampler, const RingStretch *stretch,
                        const WindowSeries *series, size_t i) {
    double delay = series_time(series, i) - stretch->origin + series->window.from;
    double first = floor(delay * sampler->signal->rate + 0.5);
    return (Interval){first, first + sampler_window_rows(sampler, series->window)};
}

/* The last stretch of the series' clock that begins by the start of window i, or failing that its
 * first. NULL if the clock has none. */
static const RingStretch *find_stretch(const Sampler *sampler, const WindowSeries *series,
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
static EpochStatus coverage(const Sampler *sampler, const RingStretch *stretch, Interval rows,
                            Reach reach) {
    double length = (double)span_length(stretch->rows);
    bool early = rows.from < reach.before;
    bool late = rows.to + reach.after > length;
    bool follows = stretch > sampler->stretches && stretch[-1].clock == stretch->clock;
    bool precedes = stretch < sampler_stretch(sampler) && stretch[1].clock == stretch->clock;
    if ((early && follows) || (late && precedes && rows.to > 0)) {
        return EPOCH_GAP;
    }
    if (rows.to <= 0 || rows.from >= length) {
        return EPOCH_OUTSIDE;
    }
    return early || late ? EPOCH_EDGE : EPOCH_OK;
}

/* EPOCH_OK when the window lies in the stretch, and the ring still has what it needs. */
static EpochStatus window_status(const Sampler *sampler, const RingStretch *stretch,
                                 Interval rows) {
    EpochStatus status = coverage(sampler, stretch, rows, (Reach){0, 0});
    double oldest = (double)stretch->rows.first + fmax(rows.from - sampler->needs.reach.before, 0);
    bool lost = oldest < (double)sampler->ring.end - (double)sampler->ring.capacity;
    return status == EPOCH_OK && lost ? EPOCH_LATE : status;
}

bool sampler_next_run(Sampler *sampler, const EpochWindows *epoch, WindowRun *run) {
    const WindowSeries *series = &epoch->series;
    size_t first = run->first + run->windows.count;
    if (first == series->count) {
        return false;
    }
    sampler->series_count += first == 0;
    const RingStretch *stretch = epoch->failure ? NULL : find_stretch(sampler, series, first);
    if (!stretch) {
        *run = (WindowRun){first, epoch->failure ? epoch->failure : EPOCH_OUTSIDE,
                           .windows.count = series->count - first};
        return true;
    }
    RESERVE(sampler->spans, sampler->span_capacity, series->count);
    EpochStatus status = EPOCH_OK;
    size_t count = 0;
    for (; first + count < series->count; count++) {
        Interval rows = sampler_locate(sampler, stretch, series, first + count);
        status = window_status(sampler, stretch, rows);
        if (status != EPOCH_OK) {
            break;
        }
        sampler->spans[count] =
            span_shift((Span){(int64_t)rows.from, (int64_t)rows.to}, stretch->rows.first);
    }
    *run = (WindowRun){first,
                       count > 0 ? EPOCH_OK : status,
                       {&sampler->ring, stretch->rows, sampler->spans, size_max(count, 1)},
                       stretch};
    return true;
}

static EpochStatus judge_track(Sampler *sampler, size_t track, Span rows) {
    static const EpochStatus statuses[] = {[BAD_NONE] = EPOCH_OK,
                                           [BAD_UNSETTLED] = EPOCH_UNSETTLED,
                                           [BAD_HELD] = EPOCH_HELD,
                                           [BAD_INVALID] = EPOCH_INVALID};
    size_t channel = sampler->needs.outputs->channels[track];
    EpochStatus status = statuses[bad_spans_reason(&sampler->bad, channel, rows.first, rows.end)];
    if (status == EPOCH_HELD && sampler->last_held[track] != sampler->series_count) {
        sampler->last_held[track] = sampler->series_count;
        sampler->held_counts[track]++;
    }
    bool finite = !bad_spans_reason(&sampler->not_finite, channel, rows.first, rows.end);
    return epoch_status_worst(status, finite ? EPOCH_OK : EPOCH_BAD_SAMPLES);
}

EpochStatus sampler_judge(Sampler *sampler, const WindowRun *run, Span rows, Reach reach,
                          Pool pool) {
    Span own = span_shift(rows, -run->stretch->rows.first);
    EpochStatus status =
        coverage(sampler, run->stretch, (Interval){(double)own.first, (double)own.end}, reach);
    if (status != EPOCH_OK || sampler->bad.count + sampler->not_finite.count == 0) {
        return status;
    }
    Span reached = {rows.first - (int64_t)reach.before, rows.end + (int64_t)reach.after};
    for (size_t i = 0; i < pool.count; i++) {
        status = epoch_status_worst(status, judge_track(sampler, pool.tracks[i], reached));
    }
    return status;
}

void sampler_warn_of_held(const Sampler *sampler) {
    const Outputs *outputs = sampler->needs.outputs;
    OWNED_BY(names_free) Names culprits = {0};
    for (size_t track = 0; sampler->held_counts && track < outputs->track_count; track++) {
        if (2 * sampler->held_counts[track] > sampler->series_count) {
            names_add(&culprits, sampler->signal->channels[outputs->channels[track]].name);
        }
    }
    if (culprits.count > 0 && 2 * culprits.count <= outputs->track_count) {
        WARN("most windows meet a held value in %s; leave such channels out with acquire "
             "--channels or reref --bad",
             names_join(&culprits));
    }
}
