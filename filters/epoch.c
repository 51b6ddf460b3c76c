/* epoch: the time course of a signal, or of firing rates, around the times of a table's rows. */
#include "epoch/amplitude.h"
#include "epoch/spike_rate.h"
#include "epochs/epoch_filter.h"

static CourseSettings settings;

static const Option options[] = {
    EPOCH_WINDOW_OPTIONS(settings.windows),
    EPOCH_BASELINE_OPTIONS(settings.windows),
    {"scale", "none|z", "z also divides by the baseline's standard deviation", .initial = "none",
     .choice = &settings.scale},
    {"group", "NAME=CHANNELS", "instead of each channel, the mean of these, once for each area",
     .each = &settings.groups},
    {"spikes", "TABLE", "instead of a signal, count the spikes in this table",
     .text = &settings.spikes},
    {"neurons", "NAMES", "count only these neurons, in this order", .list = &settings.neurons},
    EPOCH_STREAM_OPTIONS(settings.windows),
    {0},
};

static bool check_options(Error *err) {
    const EpochSettings *windows = &settings.windows;
    if (settings.scale == SCALE_Z && !windows->baseline) {
        return FAIL_USAGE(err, "--scale z needs --baseline-window A,B");
    }
    if (!settings.spikes) {
        return settings.neurons.count == 0 || FAIL_USAGE(err, "--neurons needs --spikes TABLE");
    }
    if (settings.groups.count > 0) {
        return FAIL_USAGE(err, "--group is for channels; choose neurons with --neurons");
    }
    if (!windows->at) {
        return FAIL_USAGE(err, "--spikes needs --at COL and --window A,B");
    }
    double step = windows->width > 0 ? windows->width : windows->every;
    return settings.scale != SCALE_Z || steps_within(windows->baseline_window, step) >= 2 ||
           FAIL_USAGE(err, "--scale z of spikes needs --every, with two steps in the baseline");
}

static EpochMeasure *setup(Stage *stage, Error *err) {
    (void)stage;
    if (!epoch_settings_complete(&settings.windows, err) || !check_options(err)) {
        return NULL;
    }
    return settings.spikes ? spike_rate_new(&settings) : amplitude_new(&settings);
}

static const EpochFilter program = {
    .usage = {"epoch", "cut a signal or spikes into time courses around events", options},
    .settings = &settings.windows,
    .setup = setup,
    .reads_tables = true,
};

int main(int argc, char **argv) {
    return epoch_filter_main(&program, argc, argv);
}
