#include "coupling/settings.h"

#include "base/memory.h"

enum { MAX_PAC_BANDS = 256 };

const char *coupling_measure_name(CouplingMeasure measure) {
    static const char *const names[MEASURE_COUNT] = {"coherence", "plv", "wpli", "itc", "pac"};
    return names[measure];
}

static bool list_measures(CouplingSettings *settings, Error *err) {
    const Names *names = &settings->measure_names;
    for (size_t i = 0; i < names->count; i++) {
        CouplingMeasure measure = 0;
        while (measure < MEASURE_COUNT &&
               strcmp(names->items[i], coupling_measure_name(measure)) != 0) {
            measure++;
        }
        if (measure == MEASURE_COUNT) {
            return FAIL_USAGE(err, "--measure: '%s' is not one of coherence, plv, wpli, itc, pac",
                              names->items[i]);
        }
        if (measure >= MEASURE_ITC && names->count > 1) {
            return FAIL_USAGE(err, "--measure %s goes alone; run coupling again for the others",
                              names->items[i]);
        }
        settings->measures[measure] = true;
    }
    return names->count > 0 || FAIL_USAGE(err, "--measure needs a name, such as coherence");
}

static void add_pac_band(CouplingSettings *settings, double centre, Interval edges) {
    BandSettings *bands = &settings->bands;
    RESIZE(settings->centres, bands->count + 1)[bands->count] = decimal_sum(centre);
    RESIZE(bands->edges, bands->count + 1)[bands->count] = edges;
    bands->count++;
}

/* With a step, the bands are centred on each multiple, and reach `half_width` or else half a step
 * to each side. */
static bool add_pac_bands(CouplingSettings *settings, const char *option, const char *text,
                          double half_width, Error *err) {
    OWNED_BY(names_free) Names parts = {0};
    names_split(&parts, text, ',');
    double values[3] = {0, 0, INFINITY};
    bool ok = parts.count == 2 || parts.count == 3;
    for (size_t i = 0; ok && i < parts.count; i++) {
        ok = number_parse(parts.items[i], strlen(parts.items[i]), &values[i]) && values[i] > 0;
    }
    Interval span = {values[0], values[1]};
    double step = values[2];
    if (!ok || span.from >= span.to) {
        return FAIL_USAGE(err, "%s %s: give LO,HI or LO,HI,STEP in Hz, with 0 < LO < HI", option,
                          text);
    }
    if ((double)settings->bands.count + steps_within(span, step) >= MAX_PAC_BANDS) {
        return FAIL_USAGE(err, "pac has over %d bands; raise a STEP", MAX_PAC_BANDS);
    }
    for (size_t i = 0; i <= (size_t)steps_within(span, step); i++) {
        double centre = parts.count == 2 ? (span.from + span.to) / 2 : span.from + (double)i * step;
        double half = fmin(fmax(half_width, step / 2), centre / 2);
        add_pac_band(settings, centre,
                     parts.count == 2 ? span : (Interval){centre - half, centre + half});
        names_add(&settings->bands.texts, intern_format("%s %s", option, text));
    }
    return true;
}

/* A wavelet's edges would let in much of what lies below an amplitude band, where there is more
 * power. These are as steep as the lower edge of the usual filter, a fourth-order Butterworth run
 * both ways, whose gain rises by 2 (1 + HI / LO) / (HI - LO) a hertz. */
static void steepen_edges(BandSettings *bands, size_t first) {
    bands->spreads = NEW(double, bands->count);
    for (size_t band = first; bands->cycles.count == 0 && band < bands->count; band++) {
        Interval edges = bands->edges[band];
        double slope = 2 * (1 + edges.to / edges.from) / (edges.to - edges.from);
        bands->spreads[band] = 1 / (slope * sqrt(2 * M_PI));
    }
}

/* The results go by the bands' centres. */
static bool check_centres(const CouplingSettings *settings, Error *err) {
    for (size_t band = 0; band < settings->bands.count; band++) {
        size_t first = band < settings->phase_count ? 0 : settings->phase_count;
        for (size_t other = first; other < band; other++) {
            if (settings->centres[other] == settings->centres[band]) {
                return FAIL_USAGE(err, "two bands are centred on %g Hz; measure them in two runs",
                                  settings->centres[band]);
            }
        }
    }
    return true;
}

/* An amplitude that follows a rhythm has side bands that far away, which its band must pass. */
static bool list_pac_bands(CouplingSettings *settings, Error *err) {
    BandSettings *bands = &settings->bands;
    if (bands->texts.count > 0 || bands_are_spectrum(bands) ||
        (settings->method_given && bands->method != ESTIMATOR_HILBERT)) {
        return FAIL_USAGE(err,
                          "pac uses --method hilbert, in the bands of --phase and --amplitude");
    }
    bands->method = ESTIMATOR_HILBERT;
    if (settings->phase_texts.count == 0) {
        names_add(&settings->phase_texts, "5,8");
    }
    if (settings->amplitude_texts.count == 0) {
        names_add(&settings->amplitude_texts, "31,80");
    }
    bool ok = bands_check_method(bands, err);
    for (size_t i = 0; ok && i < settings->phase_texts.count; i++) {
        ok = add_pac_bands(settings, "--phase", settings->phase_texts.items[i], 0, err);
    }
    settings->phase_count = bands->count;
    double fastest = 0;
    for (size_t i = 0; i < bands->count; i++) {
        fastest = fmax(fastest, settings->centres[i]);
    }
    for (size_t i = 0; ok && i < settings->amplitude_texts.count; i++) {
        ok = add_pac_bands(settings, "--amplitude", settings->amplitude_texts.items[i], fastest,
                           err);
    }
    steepen_edges(bands, settings->phase_count);
    return ok && check_centres(settings, err);
}

static double slowest_phase(const CouplingSettings *settings) {
    double slowest = INFINITY;
    for (size_t i = 0; i < settings->phase_count; i++) {
        slowest = fmin(slowest, settings->centres[i]);
    }
    return slowest;
}

/* Welch's segments overlap by half. The windows of pac are shifted whole, so they need many cycles.
 */
static void tile_signal(CouplingSettings *settings) {
    double length = settings->measures[MEASURE_PAC] ? ceil(8 / slowest_phase(settings)) : 1;
    bool segments = !estimator_uses_filters(settings->bands.method);
    settings->windows.window = (Interval){0, segments ? 1 / settings->bands.resolution : length};
    settings->windows.every = settings->windows.window.to / (segments ? 2 : 1);
}

static bool choose_scope(CouplingSettings *settings, bool grouped, Error *err) {
    EpochSettings *windows = &settings->windows;
    if (settings->per_trial && !windows->at) {
        return FAIL_USAGE(err, "--per-trial needs --at COL");
    }
    settings->scope = windows->at && !settings->per_trial ? OVER_TRIALS : OVER_WINDOW;
    if (!windows->at && isnan(windows->every) && isnan(windows->window.from)) {
        settings->scope = OVER_SIGNAL;
        tile_signal(settings);
    }
    if (settings->scope != OVER_TRIALS && (grouped || settings->measures[MEASURE_ITC])) {
        return FAIL_USAGE(err, "%s is across trials; give --at COL, without --per-trial",
                          grouped ? "--by" : "itc");
    }
    return epoch_settings_complete(windows, err);
}

bool coupling_settings_complete(CouplingSettings *settings, bool grouped, Error *err) {
    if (!list_measures(settings, err)) {
        return false;
    }
    bool is_pac = settings->measures[MEASURE_PAC];
    if (!is_pac && settings->phase_texts.count + settings->amplitude_texts.count > 0) {
        return FAIL_USAGE(err, "--phase and --amplitude are for --measure pac");
    }
    if (settings->measures[MEASURE_ITC] && settings->pairs.count > 0) {
        return FAIL_USAGE(err, "itc has no pairs; choose channels with --group, or in acquire");
    }
    return (is_pac ? list_pac_bands(settings, err) : bands_complete(&settings->bands, err)) &&
           choose_scope(settings, grouped, err);
}
