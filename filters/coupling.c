/* coupling: how rhythms relate between channels, across trials, or to each other. */
#include "coupling/coupling.h"
#include "epochs/epoch_filter.h"

static CouplingSettings settings;

static const Option options[] = {
    {"measure", "NAMES", "any of coherence, plv and wpli; or itc; or pac", .initial = "coherence",
     .list = &settings.measure_names},
    {"pairs", "A:B,...", "the pairs of channels or groups, instead of them all",
     .list = &settings.pairs},
    {"group", "NAME=CHANNELS", "an area, whose channels' results are averaged; once for each",
     .each = &settings.groups},
    EPOCH_WINDOW_OPTIONS(settings.windows),
    {"per-trial", NULL, "measure within each row's window, instead of across the rows",
     .flag = &settings.per_trial},
    {"unmatched", NULL, "use all of each --by group at once, although their sizes bias the results",
     .flag = &settings.unmatched},
    {"method", "morlet|hilbert|welch|multitaper", "how spectra are estimated, as in bandpower(1)",
     .initial = "morlet", .choice = &settings.bands.method, .given = &settings.method_given},
    BAND_OPTIONS(settings.bands),
    {"phase", "LO,HI[,STEP]", "for pac, the slow band, 5,8 unless given; with STEP, many of them",
     .each = &settings.phase_texts},
    {"amplitude", "LO,HI[,STEP]", "for pac, the fast band, 31,80 unless given",
     .each = &settings.amplitude_texts},
    {"surrogates", "N", "how many shifted copies pac is tested against", .initial = "200",
     .integer = &settings.surrogates, .min = 0, .max = 100000},
    {"seed", "N", "chooses the shifts", .initial = "1", .integer = &settings.seed},
    EPOCH_STREAM_OPTIONS(settings.windows),
    {0},
};

static EpochMeasure *setup(Stage *stage, Error *err) {
    return coupling_settings_complete(&settings, stage->by.count > 0, err) ? coupling_new(&settings)
                                                                           : NULL;
}

static const EpochFilter program = {
    .usage = {"coupling", "measure coherence, phase locking and phase-amplitude coupling", options},
    .settings = &settings.windows,
    .setup = setup,
    .grouped = true,
};

int main(int argc, char **argv) {
    return epoch_filter_main(&program, argc, argv);
}
