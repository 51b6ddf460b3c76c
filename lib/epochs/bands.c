#include "epochs/bands.h"

#include "base/memory.h"
#include "base/number.h"
#include "cli/options.h"
#include "dsp/methods.h"
#include "dsp/periodogram.h"
#include "signal/channels.h"

enum { MAX_BANDS = 4096, MAX_WAVELETS = 100000, MAX_TAPERS = 128, MAX_TAPER_VALUES = 1 << 24 };
static const double USUAL_CYCLES = 7;

static const char *const default_bands[] = {"theta=5,8", "alpha=9,12", "beta=13,30", "gamma=31,80"};

bool bands_are_spectrum(const BandSettings *bands) {
    return !isnan(bands->spectrum.from);
}

static bool parse_band(const char *text, const char **name, Interval *band, Error *err) {
    const char *edges;
    if (!option_split(text, "NAME=LO,HI", name, &edges, err)) {
        return FAIL_WITHIN(err, "--band");
    }
    const char *comma = strchr(edges, ',');
    return (comma && number_parse(edges, (size_t)(comma - edges), &band->from) &&
            number_parse(comma + 1, strlen(comma + 1), &band->to) && band->from > 0 &&
            band->from <= band->to) ||
           FAIL_USAGE(err, "--band %s: give NAME=LO,HI with 0 < LO <= HI, such as alpha=8,13",
                      text);
}

static bool list_bands(BandSettings *bands, Error *err) {
    Names *texts = &bands->texts;
    bool given = texts->count > 0;
    for (size_t i = 0; !given && i < COUNT_OF(default_bands); i++) {
        names_add(texts, default_bands[i]);
    }
    bands->count = texts->count;
    bands->edges = NEW(Interval, texts->count);
    for (size_t i = 0; i < texts->count; i++) {
        const char *name;
        if (!parse_band(texts->items[i], &name, &bands->edges[i], err)) {
            return false;
        }
        if (names_find(&bands->names, name, NULL)) {
            return FAIL_USAGE(err, "two bands are named '%s'; rename one", name);
        }
        names_add(&bands->names, name);
        texts->items[i] = intern_format("--band %s", texts->items[i]);
    }
    return true;
}

static bool list_frequencies(BandSettings *bands, Error *err) {
    double count = steps_within(bands->spectrum, bands->resolution) + 1;
    if (bands->texts.count > 0) {
        return FAIL_USAGE(err, "give --band or --spectrum, not both");
    }
    if (bands->spectrum.from <= 0) {
        return FAIL_USAGE(err, "--spectrum must start above 0 Hz");
    }
    if (count > MAX_BANDS) {
        return FAIL_USAGE(err, "--spectrum has over %d frequencies; raise --resolution", MAX_BANDS);
    }
    bands->count = (size_t)count;
    bands->edges = NEW(Interval, bands->count);
    for (size_t i = 0; i < bands->count; i++) {
        double frequency = decimal_sum(bands->spectrum.from + (double)i * bands->resolution);
        bands->edges[i] = (Interval){frequency, frequency};
    }
    return true;
}

static bool check_wavelets(const BandSettings *bands, Error *err) {
    double count = 0;
    for (size_t i = 0; i < bands->count; i++) {
        count += steps_within(bands->edges[i], bands->resolution) + 1;
    }
    return bands->method != ESTIMATOR_MORLET || count <= MAX_WAVELETS ||
           FAIL_USAGE(err, "the bands have over %d wavelets; raise --resolution", MAX_WAVELETS);
}

bool bands_check_method(const BandSettings *bands, Error *err) {
    if (bands->cycles.count > 2) {
        return FAIL_USAGE(err, "--cycles takes N, or N,M for the lowest and highest frequency");
    }
    if (bands->cycles.count > 0 && !estimator_uses_filters(bands->method)) {
        return FAIL_USAGE(err, "--cycles is for --method morlet or hilbert");
    }
    return !(bands->bandwidth > 0) || bands->method == ESTIMATOR_MULTITAPER ||
           FAIL_USAGE(err, "--bandwidth is for --method multitaper");
}

bool bands_complete(BandSettings *bands, Error *err) {
    return bands_check_method(bands, err) &&
           (bands_are_spectrum(bands) ? list_frequencies : list_bands)(bands, err) &&
           check_wavelets(bands, err);
}

void bands_free(BandSettings *bands) {
    names_free(&bands->texts);
    names_free(&bands->names);
    free(bands->edges);
    free(bands->spreads);
}

bool bands_add_axis(const BandSettings *bands, ResultTable *results, Error *err) {
    bool spectrum = bands_are_spectrum(bands);
    OWNED Cell *values = NEW(Cell, bands->count);
    for (size_t i = 0; i < bands->count; i++) {
        values[i] = spectrum ? bands->edges[i].from : cell_label(bands->names.items[i]);
    }
    return result_table_add_axis(results, spectrum ? "frequency" : "band", spectrum ? "Hz" : "",
                                 values, bands->count, err);
}

static void complete_plan(EstimatorPlan *plan, const BandSettings *bands, const Sampler *sampler,
                          const Outputs *outputs) {
    const Numbers *cycles = &bands->cycles;
    *plan = (EstimatorPlan){
        .method = bands->method,
        .layout = signal_layout(sampler->signal),
        .rate = sampler->signal->rate,
        .track_count = outputs->track_count,
        .channels = outputs->channels,
        .gains = outputs->gains,
        .output_count = outputs->count,
        .pools = outputs->pools,
        .band_count = bands->count,
        .bands = bands->edges,
        .resolution = bands->resolution,
        .cycles = cycles->count > 0 ? (Interval){cycles->items[0], cycles->items[cycles->count - 1]}
                                    : (Interval){USUAL_CYCLES, USUAL_CYCLES},
        .span = bands->edges[0],
        .spreads = bands->spreads,
        .bandwidth = bands->bandwidth,
        .shortest = sampler->shortest,
        .extent = sampler->extent,
        .wants_phase = plan->wants_phase,
        .spacing = plan->spacing,
    };
    for (const Interval *band = bands->edges; band < bands->edges + bands->count; band++) {
        plan->span = (Interval){fmin(plan->span.from, band->from), fmax(plan->span.to, band->to)};
    }
}

static bool check_tapers(const EstimatorPlan *plan, Error *err) {
    double size = (double)plan->shortest;
    double seconds = size / plan->rate;
    double tapers = 2 * periodogram_taper_product(plan);
    if (tapers < 1) {
        return FAIL(err, "a window of %g s needs a --bandwidth of at least %.3g Hz", seconds,
                    1 / seconds);
    }
    if (tapers >= size / 2) {
        return FAIL(err,
                    "multitapers in a window of %g s would smooth over all frequencies; lengthen "
                    "it, with --width if it is a step, or lower --bandwidth",
                    seconds);
    }
    return (tapers <= MAX_TAPERS && tapers * size <= MAX_TAPER_VALUES) ||
           FAIL(err,
                "%.0f tapers of %.0f samples are too many; shorten the window or lower --bandwidth",
                tapers, size);
}

static const char *option_of(const BandSettings *bands, size_t band) {
    return bands_are_spectrum(bands) ? "--spectrum" : bands->texts.items[band];
}

static void warn_if_filtered(const BandSettings *bands, const Signal *signal) {
    for (size_t band = 0; band < bands->count; band++) {
        double middle = (bands->edges[band].from + bands->edges[band].to) / 2;
        if (signal_warn_if_filtered(signal, option_of(bands, band), middle)) {
            return;
        }
    }
}

static bool check_plan(const EstimatorPlan *plan, const BandSettings *bands, const Signal *signal,
                       Error *err) {
    if (plan->method == ESTIMATOR_MULTITAPER && !check_tapers(plan, err)) {
        return false;
    }
    for (size_t band = 0; band < bands->count; band++) {
        Interval edges = bands->edges[band];
        if (!signal_check_frequency(signal, option_of(bands, band), edges.to, true, err)) {
            return false;
        }
        if (estimator_component_count(plan, band) == 0) {
            return FAIL(err,
                        "the spectrum has no bin from %g to %g Hz; lengthen the window, or change "
                        "--resolution",
                        edges.from, edges.to);
        }
    }
    return true;
}

bool band_estimator_init(BandEstimator *self, const BandSettings *bands, Sampler *sampler,
                         const Outputs *outputs, EstimatorPlan plan, Error *err) {
    complete_plan(&plan, bands, sampler, outputs);
    if (!check_plan(&plan, bands, sampler->signal, err)) {
        return false;
    }
    warn_if_filtered(bands, sampler->signal);
    self->reaches = NEW(Reach, bands->count);
    for (size_t band = 0; band < bands->count; band++) {
        Reach reach = self->reaches[band] = estimator_reach(&plan, band);
        self->reach =
            (Reach){fmax(self->reach.before, reach.before), fmax(self->reach.after, reach.after)};
    }
    /* The filters take memory too, so the needs are tested before they are made. */
    SampleNeeds needs = {outputs, self->reach, .centred = true};
    if (!sampler_require(sampler, needs, err)) {
        return false;
    }
    self->estimator = estimator_new(&plan);
    needs.recorder = self->estimator->record ? self->estimator : NULL;
    return sampler_require(sampler, needs, err);
}

void band_estimator_free(BandEstimator *self) {
    if (self->estimator) {
        self->estimator->free(self->estimator);
    }
    free(self->reaches);
    *self = (BandEstimator){0};
}
