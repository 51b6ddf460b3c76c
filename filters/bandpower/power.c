/* Readings are windows x outputs x bands of power, each with a status. With a baseline, the same in
 * dB follow. */

#include "bandpower/power.h"

#include "bandpower/pieces.h"
#include "base/limits.h"
#include "base/memory.h"
#include "base/simd.h"
#include "dsp/methods.h"

#include <float.h>

typedef struct {
    EpochMeasure measure;
    const PowerSettings *settings;
    Outputs outputs;
    BandEstimator bands;
    size_t cell_count; /* outputs x bands */
    ComparedRows rows;
    Pieces pieces;
    size_t first_column;
    uint8_t *advice; /* for each band, the status that says how early its baseline must end */
    float *scratch;  /* for a trial's ratios or decibels */
} Power;

static bool has_channel_axis(const PowerSettings *settings) {
    return settings->per_channel || settings->groups.count > 0;
}

/* At worst, a window is cut into pieces for each number of tenths. */
static bool check_size(const Power *self, size_t windows, Error *err) {
    double spans = (double)windows;
    if (self->settings->windows.baseline) {
        double ratio = (double)self->rows.window / (double)self->rows.baseline;
        bool trims = self->bands.reach.after > 0;
        spans = fmax(spans * fmax(ratio * (trims ? 5 : 1), 1), 1 / ratio);
    }
    return spans * (double)self->cell_count <= MAX_BLOCK_CELLS ||
           FAIL(err, "a row would have over %d results; raise --every or --resolution",
                MAX_BLOCK_CELLS);
}

static bool start(EpochMeasure *measure, Sampler *sampler, Error *err) {
    Power *self = (Power *)measure;
    const PowerSettings *settings = self->settings;
    const EpochSettings *windows = &settings->windows;
    const Signal *signal = sampler->signal;
    if (!(settings->groups.count > 0
              ? outputs_add_groups(&self->outputs, signal, &settings->groups, err)
              : outputs_add_neural(&self->outputs, signal, settings->per_channel, err)) ||
        !band_estimator_init(&self->bands, &settings->bands, sampler, &self->outputs,
                             (EstimatorPlan){0}, err)) {
        return false;
    }
    self->cell_count = self->outputs.count * settings->bands.count;
    if (windows->baseline) {
        self->rows.window = (int64_t)sampler_window_rows(sampler, sampler->models[0].window);
        self->rows.baseline = (int64_t)sampler_window_rows(sampler, windows->baseline_window);
    }
    return check_size(self, sampler->models[WINDOW_MAIN].count, err);
}

VECTORISED static bool all_positive(const float *values, size_t count) {
    Ints sound = ~(Ints){0};
    size_t i = 0;
    for (; i + FLOAT_LANES <= count; i += FLOAT_LANES) {
        Floats lanes = *(const Floats *)(values + i);
        sound &= (lanes > 0) & (lanes <= FLT_MAX);
    }
    for (; i < count; i++) {
        sound[0] &= -(values[i] > 0 && values[i] <= FLT_MAX);
    }
    for (size_t lane = 1; lane < FLOAT_LANES; lane++) {
        sound[0] &= sound[lane];
    }
    return sound[0] != 0;
}

/* A flat signal keeps its power, which is zero. */
static void fail(Readings *readings, size_t first, size_t count, EpochStatus status) {
    readings_mark(readings, first, count, status);
    for (size_t i = first; status != EPOCH_OK && i < first + count; i++) {
        readings->values[i] = status == EPOCH_FLAT ? 0 : NAN;
        if (readings->value_count > readings->status_count) {
            readings->values[readings->status_count + i] = NAN;
        }
    }
}

static void judge_output(Power *self, Sampler *sampler, const WindowRun *run, size_t output,
                         Readings *readings) {
    size_t band_count = self->settings->bands.count;
    Pool pool = self->outputs.pools[output];
    bool sound = !sampler_judge(sampler, run, window_run_rows(run), self->bands.reach, pool);
    for (size_t w = 0; w < run->windows.count; w++) {
        Span rows = run->windows.spans[w];
        bool covered = sound || !sampler_judge(sampler, run, rows, self->bands.reach, pool);
        size_t first = (run->first + w) * self->cell_count + output * band_count;
        if (covered && all_positive(readings->values + first, band_count)) {
            readings->seen |= 1U << EPOCH_OK;
            continue;
        }
        for (size_t band = 0; band < band_count; band++) {
            float power = readings->values[first + band];
            EpochStatus status =
                covered ? EPOCH_OK
                        : sampler_judge(sampler, run, rows, self->bands.reaches[band], pool);
            EpochStatus own = isfinite(power) ? EPOCH_FLAT : EPOCH_BAD_SAMPLES;
            fail(readings, first + band, 1,
                 epoch_status_worst(status, power > 0 && isfinite(power) ? EPOCH_OK : own));
        }
    }
}

static void judge(Power *self, Sampler *sampler, const WindowRun *run, Readings *readings) {
    bool sound = all_positive(readings->values + run->first * self->cell_count,
                              run->windows.count * self->cell_count);
    for (size_t output = 0; output < self->outputs.count; output++) {
        if (sound && !sampler_judge(sampler, run, window_run_rows(run), self->bands.reach,
                                    self->outputs.pools[output])) {
            readings->seen |= 1U << EPOCH_OK;
        } else {
            judge_output(self, sampler, run, output, readings);
        }
    }
}

static void measure_in_pieces(Power *self, const WindowRun *run, Readings *readings) {
    const Pieces *pieces = &self->pieces;
    size_t cells = self->cell_count;
    Windows all = run->windows;
    all.count *= pieces->count;
    OWNED Span *spans = NEW(Span, all.count);
    for (size_t i = 0; i < all.count; i++) {
        spans[i] = span_shift(pieces->spans[i % pieces->count],
                              run->windows.spans[i / pieces->count].first);
    }
    all.spans = spans;
    OWNED float *measured = NEW(float, all.count *cells);
    self->bands.estimator->measure(self->bands.estimator, all, measured);
    for (size_t w = 0; w < run->windows.count; w++) {
        float *power = readings->values + (run->first + w) * cells;
        pieces_combine(pieces, self->settings->bands.count, cells,
                       measured + w * pieces->count * cells, power, power + readings->status_count);
    }
}

static void drop_short_baselines(const Power *self, Readings *readings) {
    for (size_t i = 0; i < self->cell_count; i++) {
        if (self->pieces.tenths[i % self->settings->bands.count] < LEAST_TENTHS) {
            fail(readings, i, 1,
                 epoch_status_worst(readings_status(readings, i), EPOCH_NEAR_EVENT));
        }
    }
}

static Readings *read_power(EpochMeasure *measure, Sampler *sampler, const EpochWindows *epoch) {
    Power *self = (Power *)measure;
    SpectralEstimator *estimator = self->bands.estimator;
    bool compares = self->settings->windows.baseline != NULL;
    size_t count = epoch->series.count * self->cell_count;
    Readings *readings = readings_new(compares ? 2 * count : count, count);
    if (compares) {
        self->rows.lead = round(epoch->baseline_lead * sampler->signal->rate);
        pieces_cut(&self->pieces, &estimator->plan, self->rows, epoch->kind == WINDOW_BASELINE);
    }
    for (WindowRun run = {0}; sampler_next_run(sampler, epoch, &run);) {
        size_t first = run.first * self->cell_count;
        if (run.status != EPOCH_OK) {
            fail(readings, first, run.windows.count * self->cell_count, run.status);
            continue;
        }
        if (compares) {
            measure_in_pieces(self, &run, readings);
        } else {
            estimator->measure(estimator, run.windows, readings->values + first);
        }
        judge(self, sampler, &run, readings);
    }
    if (epoch->kind == WINDOW_BASELINE) {
        drop_short_baselines(self, readings);
    }
    return readings;
}

/* A spectrum has one set of columns, and named bands have one each. */
static size_t column_set_count(const BandSettings *bands) {
    return bands_are_spectrum(bands) ? 1 : bands->count;
}

/* `band` is NULL in a spectrum. */
static bool add_columns(const Power *self, ResultTable *results, const char *band, Error *err) {
    const char *of_signal = self->outputs.unit ? self->outputs.unit : "unit";
    const char *unit = *of_signal ? intern_format("%s^2/Hz", of_signal) : "1/Hz";
    const char *stem = band ? intern_format("%s_", band) : "";
    AxisSet all = table_all_axes(&results->table);
    AxisSet but_lag = epoch_has_lags(&self->settings->windows) ? all & ~1U : all;
    return result_table_add_values(results, intern_format("%spower", stem), unit, all, err) &&
           (!self->settings->windows.baseline ||
            (result_table_add_values(results, intern_format("%sbaseline", stem), unit, but_lag,
                                     err) &&
             result_table_add_values(results, band ? band : "ratio", "", all, err) &&
             result_table_add_values(results, intern_format("%sdb", stem), "dB", all, err)));
}

static void add_advice(Power *self, ResultTable *results) {
    const EstimatorPlan *plan = &self->bands.estimator->plan;
    RESIZE(self->advice, plan->band_count);
    for (size_t band = 0; band < plan->band_count; band++) {
        double seconds = estimator_lookahead(plan, band) / plan->rate;
        double digit = seconds < 1 ? 0.01 : pow(10, floor(log10(seconds)) - 1);
        self->advice[band] =
            result_table_add_level(results, intern_format("baseline_must_end_%g_s_before_event",
                                                          ceil(seconds / digit) * digit));
    }
}

static bool declare(EpochMeasure *measure, ResultTable *results, const Table *trials, Error *err) {
    Power *self = (Power *)measure;
    const PowerSettings *settings = self->settings;
    const BandSettings *bands = &settings->bands;
    result_table_start(results, trials);
    if (!result_table_add_lags(results, &settings->windows, err) ||
        (has_channel_axis(settings) &&
         !result_table_add_axis(results, "channel", "", self->outputs.labels, self->outputs.count,
                                err)) ||
        (bands_are_spectrum(bands) && !bands_add_axis(bands, results, err))) {
        return false;
    }
    self->first_column = results->table.column_count;
    for (size_t i = 0; i < column_set_count(bands); i++) {
        if (!add_columns(self, results, bands_are_spectrum(bands) ? NULL : bands->names.items[i],
                         err)) {
            return false;
        }
    }
    if (settings->windows.baseline && self->bands.estimator) {
        add_advice(self, results);
        RESIZE(self->scratch, epoch_lag_count(&settings->windows) * self->cell_count);
    }
    return result_table_add_status(results, "bandpower_status", err);
}

/* Sets the column at this place in each set. */
static void set_columns(const Power *self, ResultTable *results, size_t place,
                        const float *values) {
    size_t sets = column_set_count(&self->settings->bands);
    size_t width = self->settings->windows.baseline ? 4 : 1;
    for (size_t set = 0; set < sets; set++) {
        result_table_set(results, self->first_column + set * width + place, values + set, sets);
    }
}

static void compare(const Power *self, ResultTable *results, const Readings *main,
                    const Readings *baseline) {
    size_t cells = self->cell_count;
    const float *decibels = main->values + main->status_count;
    const float *base_decibels = baseline->values + cells;
    set_columns(self, results, 1, baseline->values);
    for (size_t first = 0; first < main->status_count; first += cells) {
        for (size_t i = 0; i < cells; i++) {
            self->scratch[first + i] = decibels[first + i] - base_decibels[i];
        }
    }
    set_columns(self, results, 3, self->scratch);
    for (size_t first = 0; first < main->status_count; first += cells) {
        for (size_t i = 0; i < cells; i++) {
            float *cell = &self->scratch[first + i];
            *cell = isnan(*cell) ? NAN : main->values[first + i] / baseline->values[i];
        }
    }
    set_columns(self, results, 2, self->scratch);
}

/* The worst status among `count` bands, from the reading at `first`. */
static uint8_t status_code(const Power *self, const EpochRow *trial, size_t first, size_t count) {
    const Readings *baseline = trial->readings[WINDOW_BASELINE];
    size_t band_count = self->settings->bands.count;
    EpochStatus status = EPOCH_OK;
    EpochStatus of_baseline = EPOCH_OK;
    size_t slowest = SIZE_MAX;
    for (size_t i = first; i < first + count; i++) {
        EpochStatus own = baseline ? readings_status(baseline, i % self->cell_count) : EPOCH_OK;
        status = epoch_status_worst(status, readings_status(trial->readings[WINDOW_MAIN], i));
        of_baseline = epoch_status_worst(of_baseline, own);
        if (own == EPOCH_NEAR_EVENT &&
            (slowest == SIZE_MAX ||
             self->bands.reaches[i % band_count].after > self->bands.reaches[slowest].after)) {
            slowest = i % band_count;
        }
    }
    bool advises = of_baseline == EPOCH_NEAR_EVENT && status < of_baseline && self->advice[slowest];
    return advises ? self->advice[slowest] : result_table_code(status, of_baseline);
}

static bool write_power(EpochMeasure *measure, ResultTable *results, const EpochRow *trial,
                        Error *err) {
    const Power *self = (Power *)measure;
    const Readings *main = trial->readings[WINDOW_MAIN];
    const Readings *baseline = trial->readings[WINDOW_BASELINE];
    size_t first = trial->first_window * self->cell_count;
    result_table_add_row(results, trial->rows, trial->row);
    set_columns(self, results, 0, main->values + first);
    if (baseline) {
        compare(self, results, main, baseline);
    }
    const BandSettings *bands = &self->settings->bands;
    size_t sets = column_set_count(bands);
    size_t block = table_block_size(&results->table);
    uint8_t *codes = result_table_codes(results);
    if (main->seen == 1U << EPOCH_OK) {
        /* Every step then has the statuses of the first. */
        size_t step = bands_are_spectrum(bands) ? self->cell_count : self->outputs.count;
        bool sound = !baseline || baseline->seen == 1U << EPOCH_OK;
        memset(codes, EPOCH_OK, block);
        for (size_t i = 0; !sound && i < block; i++) {
            codes[i] = i < step ? status_code(self, trial, i * sets, sets) : codes[i - step];
        }
    } else {
        for (size_t i = 0; i < block; i++) {
            codes[i] = status_code(self, trial, first + i * sets, sets);
        }
    }
    return result_table_end_row(results, err);
}

static void release(EpochMeasure *measure) {
    Power *self = (Power *)measure;
    band_estimator_free(&self->bands);
    outputs_free(&self->outputs);
    pieces_free(&self->pieces);
    free(self->advice);
    free(self->scratch);
    free(self);
}

EpochMeasure *power_measure_new(const PowerSettings *settings) {
    bool own_table = settings->windows.every > 0 || has_channel_axis(settings) ||
                     bands_are_spectrum(&settings->bands);
    Power *self = NEW(Power, 1);
    self->settings = settings;
    self->measure = (EpochMeasure){
        .table = own_table ? "power" : NULL,
        .what = "power",
        .shares_work = estimator_uses_filters(settings->bands.method),
        .start = start,
        .declare = declare,
        .read = read_power,
        .write = write_power,
        .free = release,
    };
    return &self->measure;
}
