/* trigger: tells the task when a condition holds, which closes the loop. */
#include "stream/filter.h"
#include "trigger/triggers.h"

static TriggerRules rules;
static Triggers triggers;

static const Option options[] = {
    {"when", "EXPR", "send a message for each row where this holds", .text = &rules.when,
     .required = true},
    {"to", "TARGET", "udp://[HOST]:PORT, tcp://[HOST]:PORT, ipc://PATH or a serial device",
     .text = &rules.to, .required = true},
    {"send", "COLS", "the columns to send, if not all", .list = &rules.message.keep},
    {"latest", "TABLE", "give each row the columns of this table's most recent row",
     .text = &rules.latest},
    {"refractory", "S", "after a message, send no other for this long", .initial = "0",
     .number = &rules.refractory, .min = 0, .max = 86400},
    {"max-age", "S", "send nothing for data that reached the rig longer ago", .initial = "0.5",
     .number = &rules.max_age, .positive = true},
    {"baud", "N", "the speed of a serial device", .initial = "115200", .integer = &rules.baud,
     .min = 50, .max = 4000000},
    {0},
};

static bool setup(Stage *stage, Error *err) {
    return triggers_init(&triggers, &rules, stage, err);
}

/* In a saved stream the other table may come after this one. */
static Modes modes(const Stage *stage) {
    return (Modes){.holds_table = rules.latest && !stage->opening.live};
}

static bool start(Stage *stage, Table *table, Error *err) {
    (void)stage;
    return triggers_start(&triggers, table, err);
}

static bool flow(Stage *stage, Table *table, Error *err) {
    (void)stage;
    return triggers_test(&triggers, table, err);
}

static bool side(Stage *stage, const Frame *frame, Error *err) {
    (void)stage;
    return triggers_take_side(&triggers, frame, err);
}

static bool drain(Stage *stage, Table *table, Error *err) {
    (void)stage;
    return triggers_test(&triggers, table, err) && triggers_finish(&triggers, err);
}

int main(int argc, char **argv) {
    static const Filter filter = {
        .usage = {"trigger", "send a message to the task when a condition holds", options},
        .main = "triggers",
        .setup = setup,
        .modes = modes,
        .table = {start, flow, .grouped = true},
        .side = side,
        .drain = drain,
    };
    int status = filter_main(&filter, argc, argv);
    triggers_free(&triggers);
    return status;
}
