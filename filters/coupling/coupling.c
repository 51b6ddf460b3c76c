/* Readings are the windows' complex coefficients, with a status for each window and track. */

#include "coupling/coupling.h"

#include "base/memory.h"
#include "cli/report.h"
#include "coupling/matching.h"
#include "coupling/modulation.h"
#include "coupling/synchrony.h"
#include "dsp/methods.h"
#include "table/groups.h"

typedef struct {
    EpochMeasure measure;
    const CouplingSettings *settings;
    Pairs pairs;
    BandEstimator bands;
    SpectraShape shape;
    CouplingStatistic *statistic;
    ResultNames names;
    size_t pair_cells; /* the results of one pair at one lag */
    size_t first_column;
    uint8_t undefined; /* status codes */
    uint8_t too_few;
    Groups groups;
    Table keys; /* a row for each group */
    Matching matching;
} Coupling;

static bool is_pac(const CouplingSettings *settings) {
    return settings->measures[MEASURE_PAC];
}

/* Enough looks for two in each bin of phase. */
static double look_spacing(const CouplingSettings *settings, double rate) {
    double fastest = 0;
    for (size_t band = 0; band < settings->phase_count; band++) {
        fastest = fmax(fastest, settings->bands.edges[band].to);
    }
    return is_pac(settings) ? fmax(rate / (2 * PHASE_BINS * fastest), 1) : 0;
}

static bool find_shape(Coupling *self, const Sampler *sampler, Error *err) {
    const CouplingSettings *settings = self->settings;
    const EstimatorPlan *plan = &self->bands.estimator->plan;
    SpectraShape *shape = &self->shape;
    *shape = (SpectraShape){.lags = epoch_lag_count(&settings->windows),
                            .looks = estimator_look_count(plan, sampler->shortest),
                            .tracks = plan->track_count,
                            .band_ends = NEW(size_t, plan->band_count)};
    for (size_t band = 0; band < plan->band_count; band++) {
        shape->band_ends[band] = shape->components += estimator_component_count(plan, band);
    }
    if (settings->scope == OVER_WINDOW && shape->looks < 2) {
        return FAIL(err,
                    "one short window always looks fully coupled; lengthen it, or for --method "
                    "welch raise --resolution");
    }
    if (settings->scope == OVER_WINDOW && !is_pac(settings) &&
        (double)sampler->shortest < self->bands.reach.after / 2) {
        WARN("windows under %.2g s make even noise look coupled in the slowest band; lengthen "
             "--window or lower --cycles",
             self->bands.reach.after / 2 / plan->rate);
    }
    double size = (double)sampler->models[WINDOW_MAIN].count * (double)shape->looks *
                  (double)(shape->tracks * shape->components);
    return 2 * size <= MAX_COEFFICIENTS ||
           FAIL(err,
                "a window's spectra would take over 256 MB; shorten it, raise --resolution, or "
                "use --method welch");
}

static bool start(EpochMeasure *measure, Sampler *sampler, Error *err) {
    Coupling *self = (Coupling *)measure;
    const CouplingSettings *settings = self->settings;
    EstimatorPlan plan = {.wants_phase = true,
                          .spacing = look_spacing(settings, sampler->signal->rate)};
    if (!pairs_init(&self->pairs, settings, sampler->signal, err) ||
        !band_estimator_init(&self->bands, &settings->bands, sampler, &self->pairs.outputs, plan,
                             err) ||
        !find_shape(self, sampler, err)) {
        return false;
    }
    self->statistic = (is_pac(settings) ? modulation_new : synchrony_new)(settings, &self->pairs,
                                                                          &self->shape, err);
    self->matching.statistic = self->statistic;
    self->matching.trial_bytes = spectra_size(&self->shape) * sizeof(float complex);
    return self->statistic != NULL;
}

static Readings *read_spectra(EpochMeasure *measure, Sampler *sampler, const EpochWindows *epoch) {
    const Coupling *self = (Coupling *)measure;
    size_t tracks = self->shape.tracks;
    size_t window_size = spectra_size(&self->shape) / self->shape.lags;
    Readings *readings =
        readings_new(2 * epoch->series.count * window_size, epoch->series.count * tracks);
    for (WindowRun run = {0}; sampler_next_run(sampler, epoch, &run);) {
        if (run.status != EPOCH_OK) {
            readings_mark(readings, run.first * tracks, run.windows.count * tracks, run.status);
            continue;
        }
        self->bands.estimator->transform(self->bands.estimator, run.windows,
                                         (float complex *)readings->values +
                                             run.first * window_size);
        for (size_t i = 0; i < run.windows.count * tracks; i++) {
            Pool track = {1, &(size_t){i % tracks}};
            readings_mark(readings, run.first * tracks + i, 1,
                          sampler_judge(sampler, &run, run.windows.spans[i / tracks],
                                        self->bands.reach, track));
        }
    }
    return readings;
}

static bool add_axes(const Coupling *self, ResultTable *results, Error *err) {
    const CouplingSettings *settings = self->settings;
    size_t slow = settings->phase_count;
    return result_table_add_lags(results, &settings->windows, err) &&
           result_table_add_axis(results, settings->measures[MEASURE_ITC] ? "channel" : "pair", "",
                                 self->pairs.labels, self->pairs.count, err) &&
           (!is_pac(settings) ? bands_add_axis(&settings->bands, results, err)
                              : result_table_add_axis(results, "phase_frequency", "Hz",
                                                      settings->centres, slow, err) &&
                                    result_table_add_axis(results, "amplitude_frequency", "Hz",
                                                          settings->centres + slow,
                                                          settings->bands.count - slow, err));
}

/* As columns of the trials, each band has a set of its own. */
static size_t column_set_count(const Coupling *self) {
    return self->measure.table ? 1 : self->pair_cells;
}

static bool add_columns(const Coupling *self, ResultTable *results, Error *err) {
    const CouplingSettings *settings = self->settings;
    for (size_t i = 0; i < column_set_count(self) * self->names.count; i++) {
        const char *name = self->names.names[i % self->names.count];
        if (!self->measure.table && !is_pac(settings)) {
            name = intern_format("%s_%s", settings->bands.names.items[i / self->names.count], name);
        }
        if (!result_table_add_values(results, name, self->names.units[i % self->names.count],
                                     table_all_axes(&results->table), err)) {
            return false;
        }
    }
    return !self->measure.pools_trials ||
           (result_table_add_values(results, "n", "", 0, err) &&
            (!self->matching.holds || result_table_add_values(results, "n_matched", "", 0, err)));
}

static bool declare(EpochMeasure *measure, ResultTable *results, const Table *trials, Error *err) {
    Coupling *self = (Coupling *)measure;
    if (measure->pools_trials) {
        if (!groups_init(&self->groups, trials, &results->stage->by, err)) {
            return FAIL_WITHIN(err, "--by");
        }
        groups_start_result(&self->groups, trials, &self->keys);
        self->matching.holds = results->stage->by.count > 0;
    }
    result_table_start(results, measure->pools_trials ? &self->keys : trials);
    self->undefined = result_table_add_level(results, self->names.undefined);
    self->too_few = result_table_add_level(results, "too_few_trials");
    if (measure->table && !add_axes(self, results, err)) {
        return false;
    }
    self->first_column = results->table.column_count;
    return add_columns(self, results, err) &&
           result_table_add_status(results, "coupling_status", err);
}

static size_t block_size(const Coupling *self) {
    return self->shape.lags * self->pairs.count * self->pair_cells;
}

/* Fills the row that has been added, given a status code for each lag and pair. */
static void put_results(const Coupling *self, ResultTable *results, float *values,
                        const uint8_t *codes) {
    size_t block = block_size(self);
    size_t sets = column_set_count(self);
    uint8_t *statuses = result_table_codes(results);
    memset(statuses, EPOCH_OK, block / sets);
    for (size_t first = 0; first < block; first += self->pair_cells, codes++) {
        for (size_t i = first; i < first + self->pair_cells; i++) {
            uint8_t code = *codes == EPOCH_OK && !isfinite(values[i]) ? self->undefined : *codes;
            for (size_t r = 0; code != EPOCH_OK && r < self->names.count; r++) {
                values[r * block + i] = NAN;
                statuses[i / sets] = code;
            }
        }
    }
    for (size_t i = 0; i < sets * self->names.count; i++) {
        result_table_set(results, self->first_column + i,
                         values + i % self->names.count * block + i / self->names.count, 1);
    }
}

static const float complex *coefficients_of(const Coupling *self, const EpochRow *trial) {
    return (const float complex *)trial->readings[WINDOW_MAIN]->values +
           trial->first_window * spectra_size(&self->shape);
}

static bool write_window(EpochMeasure *measure, ResultTable *results, const EpochRow *trial,
                         Error *err) {
    const Coupling *self = (Coupling *)measure;
    const Pairs *pairs = &self->pairs;
    OWNED float *values = NEW(float, self->names.count *block_size(self));
    OWNED uint8_t *codes = NEW(uint8_t, self->shape.lags * pairs->count);
    self->statistic->begin(self->statistic, true);
    self->statistic->add(self->statistic, coefficients_of(self, trial));
    self->statistic->end(self->statistic, values);
    for (size_t lag = 0; lag < self->shape.lags; lag++) {
        size_t first = (trial->first_window + lag) * self->shape.tracks;
        for (const Link *link = pairs->links; link < pairs->links + pairs->link_count; link++) {
            uint8_t *code = &codes[lag * pairs->count + link->pair];
            EpochStatus a = readings_status(trial->readings[WINDOW_MAIN], first + link->a);
            EpochStatus b = readings_status(trial->readings[WINDOW_MAIN], first + link->b);
            *code = (uint8_t)epoch_status_worst(*code, epoch_status_worst(a, b));
        }
    }
    result_table_add_row(results, trial->rows, trial->row);
    put_results(self, results, values, codes);
    return result_table_end_row(results, err);
}

/* A trial counts for all pairs and lags or for none, so that they all have one n. */
static bool pool_trial(EpochMeasure *measure, ResultTable *results, const EpochRow *trial,
                       Error *err) {
    (void)results;
    Coupling *self = (Coupling *)measure;
    size_t group = groups_of_row(&self->groups, trial->rows, trial->row);
    StatusSet seen = trial->readings[WINDOW_MAIN]->seen;
    EpochStatus worst = (EpochStatus)(31 - __builtin_clz(seen));
    if (worst != EPOCH_OK) {
        matching_group(&self->matching, group)->failures[worst]++;
    }
    return groups_check_count(&self->groups, err) &&
           (worst != EPOCH_OK ||
            matching_add(&self->matching, group, coefficients_of(self, trial), err));
}

/* With no trial left, the commonest reason why. */
static uint8_t group_status(const Coupling *self, const TrialGroup *trials) {
    size_t least = self->settings->scope == OVER_TRIALS ? LEAST_TRIALS : 2;
    EpochStatus commonest = epoch_status_commonest(trials->failures);
    if (trials->count >= least) {
        return EPOCH_OK;
    }
    return trials->count == 0 && commonest != EPOCH_OK ? (uint8_t)commonest : self->too_few;
}

static bool write_group(Coupling *self, ResultTable *results, size_t group, size_t smallest,
                        Error *err) {
    const TrialGroup *trials = &self->matching.groups[group];
    size_t size = self->matching.holds && !self->settings->unmatched ? smallest : trials->count;
    size_t code_count = self->shape.lags * self->pairs.count;
    OWNED float *values = NEW_ALIGNED(float, self->names.count *block_size(self));
    OWNED uint8_t *codes = NEW(uint8_t, code_count);
    memset(codes, group_status(self, trials), code_count);
    if (*codes == EPOCH_OK && !matching_measure(&self->matching, group, size, &self->names,
                                                block_size(self), values, err)) {
        return false;
    }
    size_t row =
        self->matching.holds ? groups_add_result_row(&self->groups, group, &self->keys) : 0;
    result_table_add_row(results, &self->keys, row);
    put_results(self, results, values, codes);
    const float counts[] = {(float)trials->count, *codes == EPOCH_OK ? (float)size : NAN};
    for (size_t i = 0; i <= self->matching.holds; i++) {
        result_table_set(results, self->first_column + self->names.count + i, &counts[i], 1);
    }
    return result_table_end_row(results, err);
}

static void warn_of_losses(const Coupling *self) {
    size_t failures[EPOCH_STATUS_COUNT] = {0};
    size_t lost = 0;
    size_t used = 0;
    for (size_t group = 0; group < self->matching.group_count; group++) {
        used += self->matching.groups[group].count;
        for (EpochStatus status = 0; status < EPOCH_EDGE; status++) {
            failures[status] += self->matching.groups[group].failures[status];
            lost += self->matching.groups[group].failures[status];
        }
    }
    if (used > 0 && lost > used) {
        WARN("%zu of %zu windows were left out, mostly for the reason '%s'", lost, lost + used,
             epoch_status_name(epoch_status_commonest(failures)));
    }
}

static bool write_groups(EpochMeasure *measure, ResultTable *results, Error *err) {
    Coupling *self = (Coupling *)measure;
    if (!self->matching.holds) {
        matching_group(&self->matching, 0);
    }
    size_t smallest = matching_smallest(&self->matching);
    for (size_t group = 0; group < self->matching.group_count; group++) {
        if (!write_group(self, results, group, smallest, err)) {
            return false;
        }
    }
    warn_of_losses(self);
    return true;
}

static void release(EpochMeasure *measure) {
    Coupling *self = (Coupling *)measure;
    if (self->statistic) {
        self->statistic->free(self->statistic);
    }
    matching_free(&self->matching);
    groups_free(&self->groups);
    table_free(&self->keys);
    band_estimator_free(&self->bands);
    pairs_free(&self->pairs);
    free(self->shape.band_ends);
    free(self);
}

EpochMeasure *coupling_new(const CouplingSettings *settings) {
    const BandSettings *bands = &settings->bands;
    bool pools = settings->scope != OVER_WINDOW;
    Coupling *self = NEW(Coupling, 1);
    self->settings = settings;
    self->names = (is_pac(settings) ? modulation_names : synchrony_names)(settings);
    self->pair_cells = is_pac(settings)
                           ? settings->phase_count * (bands->count - settings->phase_count)
                           : bands->count;
    bool as_columns = settings->per_trial && settings->pairs.count == 1 &&
                      !epoch_has_lags(&settings->windows) &&
                      (is_pac(settings) ? self->pair_cells == 1 : !bands_are_spectrum(bands));
    self->measure = (EpochMeasure){
        .table = as_columns ? NULL : "coupling",
        .what = "coupling",
        .shares_work = !pools && estimator_uses_filters(bands->method),
        .pools_trials = pools,
        .start = start,
        .declare = declare,
        .read = read_spectra,
        .write = pools ? pool_trial : write_window,
        .finish = pools ? write_groups : NULL,
        .free = release,
    };
    return &self->measure;
}
