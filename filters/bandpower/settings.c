#include "bandpower/settings.h"

#include "base/memory.h"
#include "base/number.h"
#include "cli/options.h"

#include <string.h>

enum { MAX_BANDS = 4096, MAX_WAVELETS = 100000, MAX_LAGS = 100000 };

static const char *const default_bands[] = {"theta=5,8", "alpha=9,12", "beta=13,30", "gamma=31,80"};

bool power_is_spectrum(const PowerSettings *settings) {
    return !isnan(settings->spectrum.from);
}

bool power_has_lags(const PowerSettings *settings) {
    return settings->at && !isnan(settings->every);
}

bool power_has_own_table(const PowerSettings *settings) {
    return !isnan(settings->every) || settings->per_channel || power_is_spectrum(settings);
}

static double steps_within(Interval interval, double step) {
    return floor((interval.to - interval.from) / step + 1e-9);
}

size_t power_lag_count(const PowerSettings *settings) {
    return power_has_lags(settings) ? (size_t)steps_within(settings->window, settings->every) : 1;
}

double power_multiple(double steps, double step) {
    double millionths = round(step * 1e6);
    return millionths / 1e6 == step ? steps * millionths / 1e6 : steps * step;
}

double power_decimal(double sum) {
    return fabs(sum) < 1e6 ? round(sum * 1e9) / 1e9 : sum;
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

static bool list_bands(PowerSettings *settings, Error *err) {
    Names *texts = &settings->band_texts;
    bool given = texts->count > 0;
    for (size_t i = 0; !given && i < COUNT_OF(default_bands); i++) {
        names_add(texts, default_bands[i]);
    }
    settings->band_count = texts->count;
    settings->bands = NEW(Interval, texts->count);
    for (size_t i = 0; i < texts->count; i++) {
        const char *name;
        if (!parse_band(texts->items[i], &name, &settings->bands[i], err)) {
            return false;
        }
        if (names_find(&settings->band_names, name, NULL)) {
            return FAIL_USAGE(err, "two bands are named '%s'; rename one", name);
        }
        names_add(&settings->band_names, name);
    }
    return true;
}

static bool list_frequencies(PowerSettings *settings, Error *err) {
    double count = steps_within(settings->spectrum, settings->resolution) + 1;
    if (settings->band_texts.count > 0) {
        return FAIL_USAGE(err, "give --band or --spectrum, not both");
    }
    if (settings->spectrum.from <= 0) {
        return FAIL_USAGE(err, "--spectrum must start above 0 Hz");
    }
    if (count > MAX_BANDS) {
        return FAIL_USAGE(err, "--spectrum has over %d frequencies; raise --resolution", MAX_BANDS);
    }
    settings->band_count = (size_t)count;
    settings->bands = NEW(Interval, settings->band_count);
    for (size_t i = 0; i < settings->band_count; i++) {
        double frequency =
            power_decimal(settings->spectrum.from + (double)i * settings->resolution);
        settings->bands[i] = (Interval){frequency, frequency};
    }
    return true;
}

static bool check_wavelets(const PowerSettings *settings, Error *err) {
    double count = 0;
    for (size_t i = 0; i < settings->band_count; i++) {
        count += steps_within(settings->bands[i], settings->resolution) + 1;
    }
    return settings->method != ESTIMATOR_MORLET || count <= MAX_WAVELETS ||
           FAIL_USAGE(err, "the bands have over %d wavelets; raise --resolution", MAX_WAVELETS);
}

static bool check_windows(PowerSettings *settings, Error *err) {
    if (!settings->at && isnan(settings->every)) {
        return FAIL_USAGE(err, "say when to measure: --at COL for each row, or --every S");
    }
    if ((settings->baseline == NULL) != (bool)isnan(settings->baseline_window.from)) {
        return FAIL_USAGE(err, "give both --baseline and --baseline-window, or neither");
    }
    if (settings->baseline && !settings->at) {
        return FAIL_USAGE(err, "--baseline belongs to a row of a table; add --at");
    }
    if (isnan(settings->window.from)) {
        if (settings->at) {
            return FAIL_USAGE(err, "--at needs --window A,B, in seconds from that time");
        }
        settings->window = (Interval){0, settings->every};
    }
    double lags = power_has_lags(settings) ? steps_within(settings->window, settings->every) : 1;
    return (lags >= 1 && lags <= MAX_LAGS) ||
           FAIL_USAGE(err, "with --at, --every must fit into --window from 1 to %d times",
                      MAX_LAGS);
}

bool power_settings_complete(PowerSettings *settings, Error *err) {
    return check_windows(settings, err) &&
           (power_is_spectrum(settings) ? list_frequencies : list_bands)(settings, err) &&
           check_wavelets(settings, err);
}
