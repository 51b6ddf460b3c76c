/* align: a task computer's times on the recording's clock, from pulses that both logged. */
#include "align/aligner.h"
#include "stream/filter.h"

static AlignRules rules;
static Aligner *aligner;

static const Option options[] = {
    {"pulse", "COL", "when each row's pulse was sent, on the table's clock", .text = &rules.pulse},
    {"times", "COLS", "the times to convert, if not just that", .list = &rules.times},
    {"sync", "EXPR", "holds for the events that are pulses, if not all are", .text = &rules.sync},
    {"events", "TABLE", "the recording's events", "events", .text = &rules.events},
    {"tolerance", "S", "the most by which matching pulses may disagree", "0.01",
     .number = &rules.tolerance, .min = 1e-6, .max = 10},
    {"running", NULL, "convert each row from the pulses so far", .flag = &rules.running},
    {"offsets", "TABLE", "apply this table of offsets, instead of fitting one",
     .text = &rules.offsets},
    {0},
};

static bool setup(Stage *stage, Error *err) {
    if (rules.offsets && (rules.pulse || rules.sync || rules.running)) {
        return FAIL_USAGE(err, "--offsets uses no pulses; leave out --pulse, --sync and --running");
    }
    if (rules.offsets ? rules.times.count == 0 : !rules.pulse) {
        return FAIL_USAGE(err, "give --pulse COL, or --offsets TABLE with --times COLS");
    }
    if (rules.running && stage->by.count > 0) {
        return FAIL_USAGE(err, "--running follows one pair of clocks; leave out --by");
    }
    if (names_find(&stage->by, CLOCK_COLUMN, NULL)) {
        return FAIL_USAGE(err, "each clock is always aligned apart; leave %s out of --by",
                          CLOCK_COLUMN);
    }
    if (rules.times.count == 0) {
        names_add(&rules.times, rules.pulse);
    }
    aligner = aligner_new(&rules, stage);
    return true;
}

static Modes modes(const Stage *stage) {
    (void)stage;
    return (Modes){.consumes_table = true};
}

static bool withholds(const Frame *frame) {
    return aligner_withholds(aligner, frame);
}

static bool start(Stage *stage, Table *table, Error *err) {
    (void)stage;
    return aligner_start(aligner, table, err);
}

static bool flow(Stage *stage, Table *table, Error *err) {
    (void)stage;
    return aligner_flow(aligner, table, err);
}

static bool end(Stage *stage, Error *err) {
    (void)stage;
    return aligner_end(aligner, err);
}

static bool side(Stage *stage, const Frame *frame, Error *err) {
    (void)stage;
    return aligner_side(aligner, frame, err);
}

static bool drain(Stage *stage, Table *table, Error *err) {
    (void)stage;
    (void)table;
    return aligner_drain(aligner, err);
}

static const Filter filter = {
    .usage = {"align", "put a table's times on the recording's clock", options},
    .setup = setup,
    .modes = modes,
    .table = {start, flow, .end = end, .grouped = true},
    .side = side,
    .withholds = withholds,
    .drain = drain,
};

int main(int argc, char **argv) {
    int status = filter_main(&filter, argc, argv);
    aligner_free(aligner);
    return status;
}
