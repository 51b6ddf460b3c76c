/* trials: one row a trial, from a table of events. */
#include "stream/filter.h"
#include "trials/trial_builder.h"

static TrialRules rules;
static TrialBuilder *builder;

static const Option options[] = {
    {NULL, "NAME=EXPR", "a column: the first value that EXPR gives among the trial's events",
     .each = &rules.formulas},
    {"start", "EXPR", "holds for the first event of each trial", .text = &rules.start,
     .required = true},
    {"end", "EXPR", "holds for the last event of each trial", .text = &rules.end},
    {"within", "S", "a trial lasts at most this many seconds", .number = &rules.within,
     .positive = true},
    {"last", "COLS", "these columns take the last value instead", .list = &rules.last},
    {"sum", "COLS", "these columns take the sum of the values instead", .list = &rules.sum},
    {"time", "COL", "the events' times, if in neither time nor onset", .text = &rules.time},
    {0},
};

/* Events read from a file are themselves named trials, and give way to the result. */
static Modes modes(const Stage *stage) {
    return (Modes){.consumes_table = stage->table == stage->opening.main};
}

static bool start(Stage *stage, Table *events, Error *err) {
    builder = trial_builder_new(&rules, stage, stage->opening.main, events, err);
    return builder != NULL;
}

static bool flow(Stage *stage, Table *events, Error *err) {
    (void)stage;
    return trial_builder_add(builder, events, err);
}

static bool mark(Stage *stage, Mark progress, Error *err) {
    (void)stage;
    return trial_builder_mark(builder, progress, err);
}

static bool end(Stage *stage, Error *err) {
    (void)stage;
    return trial_builder_finish(builder, err);
}

static const Filter filter = {
    .usage = {"trials", "make one row a trial from events", options},
    .main = "trials",
    .modes = modes,
    .table = {start, flow, mark, end, .initial = "events", .grouped = true},
};

int main(int argc, char **argv) {
    int status = filter_main(&filter, argc, argv);
    trial_builder_free(builder);
    return status;
}
