/* derive: computes columns, and shapes a table. */
#include "columns/formulas.h"
#include "columns/join.h"
#include "columns/side_table.h"
#include "stream/filter.h"
#include "table/view.h"

static Names operands;
static bool replace;
static ViewRules shape;
static SideTable joined;

static Formulas formulas;
static View view;

static const Option options[] = {
    {NULL, "NAME=EXPR", "a new column, which later expressions may use", .each = &operands},
    {"replace", NULL, "let an expression overwrite the column of its name", .flag = &replace},
    {"join", "TABLE", "bring in this table's columns, from the row with the same --by values",
     .text = &joined.name},
    {"rename", "NEW=OLD", "rename columns", .list = &shape.renames},
    {"unit", "COL=UNIT", "give columns units, which figures show", .list = &shape.units},
    {"keep", "COLS", "write only these columns, in this order", .list = &shape.keep},
    {"drop", "COLS", "leave out these columns", .list = &shape.drop},
    {0},
};

static bool setup(Stage *stage, Error *err) {
    (void)stage;
    return formulas_split(&formulas, &operands, err);
}

static Modes modes(const Stage *stage) {
    (void)stage;
    return (Modes){.holds_table = joined.name != NULL, .consumes_table = true};
}

static bool place_formula(const Stage *stage, Table *table, Formula *formula, Error *err) {
    const char *name = stage_prefixed(stage, formula->name);
    const char *unit = intern(expression_unit(formula->expression, table));
    if (!table_has_exactly(table, name, &formula->column)) {
        formula->column = table_add_column(table, name, unit);
        return true;
    }
    table->columns[formula->column].unit = unit;
    return replace ||
           FAIL(err, "the table already has a column '%s'; give --replace or another name", name);
}

static bool prepare(const Stage *stage, Table *table, Error *err) {
    for (size_t i = 0; i < formulas.count; i++) {
        Formula *formula = &formulas.items[i];
        formula->expression = formula_compile(formula->text, table, &stage->by, err);
        if (!formula->expression || !place_formula(stage, table, formula, err)) {
            return false;
        }
    }
    return view_init(&view, table, &shape, err);
}

static bool flow(Stage *stage, Table *table, Error *err) {
    for (size_t i = 0; i < formulas.count; i++) {
        const Formula *formula = &formulas.items[i];
        Cell *results = table->columns[formula->column].cells;
        if (!expression_evaluate(formula->expression, table, results, err)) {
            return false;
        }
    }
    return stage_put_rows(stage, stage->table, view_rows(&view, table), err);
}

static bool start(Stage *stage, Table *table, Error *err) {
    return joined.name || (prepare(stage, table, err) && flow(stage, table, err));
}

static bool mark(Stage *stage, Mark progress, Error *err) {
    Frame frame = {FRAME_MARK, stage->table, .table = &view.table, .mark = progress};
    return joined.name || stage_put(stage, &frame, err);
}

static bool end(Stage *stage, Error *err) {
    return joined.name || outlet_end_own(stage->outlet, err);
}

static bool side(Stage *stage, const Frame *frame, Error *err) {
    return !side_table_owns(&joined, frame) || side_table_take(&joined, stage, frame, err);
}

static bool drain(Stage *stage, Table *table, Error *err) {
    return !joined.name || (side_table_require(&joined, stage, "--join", err) &&
                            join_tables(stage, table, &joined.table, joined.name, err) &&
                            prepare(stage, table, err) && flow(stage, table, err));
}

static const Filter filter = {
    .usage = {"derive", "compute columns, and shape a table", options},
    .setup = setup,
    .modes = modes,
    .table = {start, flow, mark, end, .grouped = true},
    .side = side,
    .drain = drain,
};

int main(int argc, char **argv) {
    int status = filter_main(&filter, argc, argv);
    formulas_free(&formulas);
    view_free(&view);
    table_free(&joined.table);
    return status;
}
