/* bandpower: power in bands of frequency, at the times of a table's rows or at even steps. */
#include "bandpower/event_locked.h"
#include "bandpower/sliding.h"
#include "stream/filter.h"

static PowerSettings settings;
static bool keep_signal;

static Locked locked; /* with --at */
static Sliding sliding;

static const Option options[] = {
    {"at", "COL", "measure at the time in this column, for each row", .text = &settings.at},
    {"every", "S", "measure at each multiple of S seconds; with --at, in steps across the window",
     .number = &settings.every, .positive = true},
    {"window", "A,B", "measure from A to B seconds after each time; with --every alone, 0,S",
     .interval = &settings.window},
    {"baseline", "COL", "compare with the power at the time in this column",
     .text = &settings.baseline},
    {"baseline-window", "A,B", "the baseline's window, in seconds after that time",
     .interval = &settings.baseline_window},
    {"band", "NAME=LO,HI", "a band in Hz, once for each, in place of theta, alpha, beta and gamma",
     .each = &settings.band_texts},
    {"spectrum", "LO,HI", "instead of bands, a row for each frequency from LO to HI Hz",
     .interval = &settings.spectrum},
    {"resolution", "HZ", "the step between frequencies", .initial = "1",
     .number = &settings.resolution, .positive = true},
    {"method", "morlet|hilbert|welch|causal", "how power is estimated; causal has the least delay",
     .initial = "morlet", .choice = &settings.method},
    {"per-channel", NULL, "a row for each neural channel, instead of their mean",
     .flag = &settings.per_channel},
    {"history", "S", "the seconds of signal to keep for rows that come after their samples",
     .initial = "30", .number = &settings.history, .min = 0, .max = 86400},
    {"keep-signal", NULL, "pass the signal on as well", .flag = &keep_signal},
    {0},
};

static bool setup(Stage *stage, Error *err) {
    if (!power_settings_complete(&settings, err)) {
        return false;
    }
    if (!settings.at && stage->where) {
        return FAIL_USAGE(err, "--where chooses rows of a table; add --at");
    }
    stage->table = settings.at ? stage->table : NULL;
    stage->opening.main = power_has_own_table(&settings) ? stage_prefixed(stage, "power") : NULL;
    if (settings.at) {
        locked_init(&locked, &settings);
    }
    return true;
}

static Modes modes(const Stage *stage) {
    (void)stage;
    return (Modes){.consumes_table = !power_has_own_table(&settings), .keeps_signal = keep_signal};
}

static bool start_signal(Stage *stage, const Signal *in, Signal *out, Error *err) {
    (void)out;
    return settings.at ? locked_start_signal(&locked, stage, in, err)
                       : sliding_start(&sliding, stage, &settings, in, err);
}

static bool take_block(Stage *stage, const Block *block, Error *err) {
    return settings.at ? locked_take_block(&locked, stage, *block, err)
                       : sliding_flow(&sliding, stage, *block, err);
}

static bool finish_stretch(Stage *stage, Error *err) {
    locked.sampler.in_stretch = false;
    return settings.at || sliding_finish_stretch(&sliding, stage, err);
}

static bool start_table(Stage *stage, Table *table, Error *err) {
    return locked_start_table(&locked, stage, table, err);
}

static bool take_rows(Stage *stage, Table *table, Error *err) {
    return locked_take_rows(&locked, stage, table, err);
}

static bool take_mark(Stage *stage, Mark mark, Error *err) {
    return locked_take_mark(&locked, stage, mark, err);
}

static bool end_table(Stage *stage, Error *err) {
    (void)stage;
    (void)err;
    locked.table_ended = true;
    return true;
}

static bool drain(Stage *stage, Table *table, Error *err) {
    (void)table;
    if (settings.at) {
        return locked_drain(&locked, stage, err);
    }
    sliding_drain(&sliding);
    return true;
}

static const Filter filter = {
    .usage = {"bandpower", "measure power in frequency bands", options},
    .setup = setup,
    .modes = modes,
    .signal = {start_signal, take_block, finish_stretch, .consumes = true},
    .table = {start_table, take_rows, take_mark, end_table},
    .drain = drain,
};

int main(int argc, char **argv) {
    int status = filter_main(&filter, argc, argv);
    locked_free(&locked);
    sliding_free(&sliding);
    return status;
}
