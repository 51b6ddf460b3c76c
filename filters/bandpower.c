/* bandpower: power in bands of frequency, at the times of a table's rows or at even steps. */
#include "bandpower/power.h"
#include "epochs/epoch_filter.h"

static PowerSettings settings;

static const Option options[] = {
    EPOCH_WINDOW_OPTIONS(settings.windows),
    EPOCH_BASELINE_OPTIONS(settings.windows),
    {"method", "morlet|hilbert|welch|multitaper|causal",
     "how power is estimated; causal has the least delay", .initial = "morlet",
     .choice = &settings.bands.method},
    BAND_OPTIONS(settings.bands),
    {"per-channel", NULL, "a result for each neural channel, instead of their mean",
     .flag = &settings.per_channel},
    {"group", "NAME=CHANNELS", "a result for the mean of these channels, once for each area",
     .each = &settings.groups},
    EPOCH_STREAM_OPTIONS(settings.windows),
    {0},
};

static EpochMeasure *setup(Stage *stage, Error *err) {
    (void)stage;
    if (settings.per_channel && settings.groups.count > 0) {
        error_set(err, ERROR_USAGE, "give --per-channel or --group, not both");
        return NULL;
    }
    bool ok =
        epoch_settings_complete(&settings.windows, err) && bands_complete(&settings.bands, err);
    return ok ? power_measure_new(&settings) : NULL;
}

static const EpochFilter program = {
    .usage = {"bandpower", "measure power in frequency bands", options},
    .settings = &settings.windows,
    .setup = setup,
};

int main(int argc, char **argv) {
    return epoch_filter_main(&program, argc, argv);
}
