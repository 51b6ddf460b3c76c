/* derive: computes columns, and shapes a table. */
#include "derive/derivation.h"
#include "stream/filter.h"

static Names operands;
static Derivation derivation;

static const Option options[] = {
    {NULL, "NAME=EXPR", "a new column, which later expressions may use", .each = &operands},
    {"replace", NULL, "let an expression overwrite the column of its name",
     .flag = &derivation.computed.replace},
    {"join", "TABLE", "bring in this table's columns, from the row with the same --by values",
     .text = &derivation.joined.name},
    {"long", "NAME=COLS", "stack these columns into one, with their names in variable",
     .each = &derivation.stacks},
    {"sort", "COLS", "order the rows by these; -COL goes from high to low",
     .list = &derivation.sort_keys, .matches_output = true},
    {"rename", "NEW=OLD", "rename columns", .list = &derivation.shape.renames},
    {"unit", "COL=UNIT", "give columns units, which figures show", .list = &derivation.shape.units},
    {"keep", "COLS", "write only these columns, in this order", .list = &derivation.shape.keep,
     .matches_output = true},
    {"drop", "COLS", "leave out these columns", .list = &derivation.shape.drop,
     .matches_output = true},
    {0},
};

static bool setup(Stage *stage, Error *err) {
    (void)stage;
    return formulas_split(&derivation.computed.formulas, &operands, err);
}

static Modes modes(const Stage *stage) {
    (void)stage;
    return (Modes){.consumes_table = true};
}

static bool start(Stage *stage, Table *table, Error *err) {
    derivation.input = table;
    return derivation_advance(&derivation, stage, err);
}

static bool flow(Stage *stage, Table *table, Error *err) {
    return derivation_add(&derivation, stage, table, err);
}

static bool mark(Stage *stage, Mark progress, Error *err) {
    return derivation_pass(&derivation, stage, (Frame){FRAME_MARK, .mark = progress}, err);
}

static bool gap(Stage *stage, const char *reason, Error *err) {
    return derivation_pass(&derivation, stage, (Frame){FRAME_GAP, .text = reason}, err);
}

static bool end(Stage *stage, Error *err) {
    derivation.input_ended = true;
    return derivation_advance(&derivation, stage, err);
}

static bool side(Stage *stage, const Frame *frame, Error *err) {
    return !side_table_owns(&derivation.joined, frame) ||
           (side_table_take(&derivation.joined, stage, frame, err) &&
            derivation_advance(&derivation, stage, err));
}

static bool drain(Stage *stage, Table *table, Error *err) {
    (void)table;
    return !derivation.joined.name || side_table_require(&derivation.joined, stage, "--join", err);
}

static const Filter filter = {
    .usage = {"derive", "compute columns, and shape a table", options},
    .setup = setup,
    .modes = modes,
    .table = {start, flow, mark, end, .gap = gap, .grouped = true, .blocks = true},
    .side = side,
    .drain = drain,
};

int main(int argc, char **argv) {
    int status = filter_main(&filter, argc, argv);
    derivation_free(&derivation);
    return status;
}
