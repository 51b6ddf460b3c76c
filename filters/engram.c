/* engram: the mushroom-body model, in which parallel memories compete to explain each surprise. */
#include "engram/flies.h"
#include "stream/filter.h"

static Flies flies;

static const Option options[] = {
    {"events", "COL", "each trial's odours and outcome, such as 'S2 S1 R'", .text = &flies.events,
     .initial = "events"},
    {"odours", "NAMES", "all the odours; the preference is for the first over the second",
     .list = &flies.odours, .initial = "S1,S2"},
    {"smp108", "on|off|COL",
     "whether engrams compete: the column smp108, or on without one, unless given",
     .text = &flies.smp108},
    {"codes", "random|disjoint", "whether stimuli may share Kenyon cells", .choice = &flies.codes,
     .initial = "random"},
    {"seed", "N", "the seed of the codes", .integer = &flies.seed, .initial = "1"},
    {"reset", "COLS", "start afresh wherever these change", .list = &flies.reset},
    {0},
};

static bool setup(Stage *stage, Error *err) {
    (void)stage;
    return flies_check(&flies, err);
}

static bool start(Stage *stage, Table *table, Error *err) {
    return flies_start(&flies, stage, table, err);
}

static bool flow(Stage *stage, Table *table, Error *err) {
    return flies_train(&flies, stage, table, err);
}

int main(int argc, char **argv) {
    static const Filter filter = {
        .usage = {.name = "engram",
                  .summary = "condition a model of the fly's mushroom body",
                  .options = options},
        .setup = setup,
        .table = {.start = start, .flow = flow, .grouped = true},
    };
    return filter_main(&filter, argc, argv);
}
