/* reject: blanks and flags trials with artefacts, by their power or their amplitude. */
#include "reject/outliers.h"
#include "reject/peak_to_peak.h"
#include "stream/filter.h"
#include "table/held_rows.h"

#include <string.h>

static Outliers outliers;
static PeakToPeak amplitudes;
static bool tests_power; /* an option for that was given */

static Table *layout;
static HeldRows held;
static const char *held_gap;

static const Option options[] = {
    {"factor", "K", "blank power that is this many times the usual", .initial = "5",
     .number = &outliers.factor, .min = 1, .max = 1e6, .given = &tests_power},
    {"rule", "robust|mean", "mean is the pigeon study's: above K times the plain mean",
     .initial = "robust", .choice = &outliers.rule, .given = &tests_power},
    {"bands", "NAMES", "the bands to test, if not all", .list = &outliers.names,
     .given = &tests_power},
    {"running", NULL, "judge each row at once, by the rows so far", .flag = &outliers.running},
    {"peak-to-peak", "LIMIT", "instead, blank the epochs in which a channel's range is above this",
     .number = &amplitudes.limit, .positive = true},
    {0},
};

static bool by_amplitude(void) {
    return !isnan(amplitudes.limit);
}

static bool holds_rows(void) {
    return !by_amplitude() && !outliers.running;
}

static bool setup(Stage *stage, Error *err) {
    if (by_amplitude() && strcmp(stage->table, "trials") == 0) {
        stage->table = "epochs";
    }
    return !by_amplitude() || !tests_power ||
           FAIL_USAGE(err, "--peak-to-peak tests no power; leave out --factor, --rule and --bands");
}

static Modes modes(const Stage *stage) {
    (void)stage;
    return (Modes){.consumes_table = holds_rows()};
}

static bool start(Stage *stage, Table *table, Error *err) {
    layout = table;
    return by_amplitude() ? peak_to_peak_start(&amplitudes, stage, table, err)
                          : outliers_start(&outliers, stage, table, err);
}

static bool flow(Stage *stage, Table *table, Error *err) {
    (void)stage;
    if (by_amplitude()) {
        return peak_to_peak_blank(&amplitudes, table, err);
    }
    return outliers_count(&outliers, table, err) &&
           (!holds_rows() || held_rows_add(&held, table, err));
}

static bool put_gap(Stage *stage, const char *reason, Error *err) {
    return stage_put(
        stage, &(Frame){.kind = FRAME_GAP, .stream = stage->table, .table = layout, .text = reason},
        err);
}

/* A gap in rows that are held is passed on after them. */
static bool gap(Stage *stage, const char *reason, Error *err) {
    held_gap = holds_rows() ? reason : NULL;
    return holds_rows() || put_gap(stage, reason, err);
}

static bool drain(Stage *stage, Table *table, Error *err) {
    peak_to_peak_warn(&amplitudes, table);
    for (size_t taken = 0; taken < held.count;) {
        if (!held_rows_next(&held, NULL, &taken, table, err)) {
            return false;
        }
        outliers_blank(&outliers, table);
        if (!stage_move_rows(stage, stage->table, table, err)) {
            return false;
        }
    }
    return stage_put_rows(stage, stage->table, table, err) &&
           (!held_gap || put_gap(stage, held_gap, err));
}

static const Filter filter = {
    .usage = {"reject", "blank and flag trials with artefacts", options},
    .setup = setup,
    .modes = modes,
    .table = {start, flow, .gap = gap, .grouped = true, .blocks = true},
    .drain = drain,
};

int main(int argc, char **argv) {
    int status = filter_main(&filter, argc, argv);
    outliers_free(&outliers);
    peak_to_peak_free(&amplitudes);
    held_rows_free(&held);
    return status;
}
