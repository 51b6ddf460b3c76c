#include "derive/computed.h"

#include "base/dictionary.h"
#include "base/memory.h"
#include "table/axes.h"
#include "table/script_traits.h"

/* The formula may read the column that it replaces, and be stored otherwise. So that one stays,
 * without a name. */
static bool make_way(Computed *computed, Table *table, Column *model, Error *err) {
    size_t place = 0;
    while (place < computed->shown_count &&
           table->columns[computed->shown[place]].name != model->name) {
        place++;
    }
    if (place == computed->shown_count) {
        computed->shown_count++;
    } else if (computed->replace) {
        Column *replaced = &table->columns[computed->shown[place]];
        replaced->name = intern("");
        model->is_axis = replaced->is_axis && table->axis_count == 0;
    } else {
        return FAIL(err, "the table already has a column '%s'; give --replace or another name",
                    model->name);
    }
    computed->shown[place] = table->column_count;
    return true;
}

/* Tries the formula on one empty row, if it reads nothing that changes from row to row. */
static bool fix_values(Computed *computed, const Formula *formula, Table *table, Error *err) {
    const Column *column = &table->columns[formula->column];
    OWNED bool *is_fixed = NEW(bool, table->column_count);
    for (size_t c = 0; c < table->column_count; c++) {
        is_fixed[c] = computed->fixed[c] || table->columns[c].storage == STORED_AXIS;
    }
    if (__builtin_popcount(column->along) != 1 ||
        !script_reads_only(expression_script(formula->expression), is_fixed)) {
        return true;
    }
    table_add_rows(table, 1 - table->row_count);
    bool ok = expression_store(formula->expression, table, formula->column, err);
    computed->fixed[formula->column] = cells_copy(column->cells, table_width(table, column->along));
    return ok;
}

static bool add_formula(Computed *computed, const Stage *stage, Formula *formula, Table *table,
                        Error *err) {
    formula->expression = formula_compile(formula->text, table, &stage->by, err);
    if (!formula->expression) {
        return false;
    }
    Column model = {stage_prefixed(stage, formula->name),
                    intern(script_unit(expression_script(formula->expression), table)),
                    .along = script_along(expression_script(formula->expression), table)};
    bool is_float = model.along && script_is_float(expression_script(formula->expression), table);
    model.storage = is_float ? STORED_FLOATS : STORED_CELLS;
    if (!make_way(computed, table, &model, err)) {
        return false;
    }
    formula->column = table_add_column_like(table, &model);
    return fix_values(computed, formula, table, err);
}

bool computed_start(Computed *computed, const Stage *stage, Table *table, Error *err) {
    computed->column_count = table->column_count + computed->formulas.count;
    computed->shown = NEW(size_t, computed->column_count);
    computed->fixed = NEW(Cell *, computed->column_count);
    for (size_t c = 0; c < table->column_count; c++) {
        computed->shown[computed->shown_count++] = c;
    }
    for (size_t i = 0; i < computed->formulas.count; i++) {
        if (!add_formula(computed, stage, &computed->formulas.items[i], table, err)) {
            return false;
        }
    }
    table->row_count = 0;
    return true;
}

bool computed_fill(Computed *computed, Table *table, Error *err) {
    for (size_t i = 0; i < computed->formulas.count; i++) {
        const Formula *formula = &computed->formulas.items[i];
        if (!expression_store(formula->expression, table, formula->column, err)) {
            return false;
        }
    }
    return true;
}

static bool all_differ(const Cell *cells, size_t count) {
    OWNED_BY(dictionary_free) Dictionary seen = {0};
    for (size_t i = 0; i < count; i++) {
        uint64_t key = cell_key(cells[i]);
        if (cell_is_missing(cells[i]) || dictionary_add(&seen, &key, sizeof key) != i) {
            return false;
        }
    }
    return true;
}

void computed_adopt_axes(const Computed *computed, View *view, AxisSet loose) {
    const Table *table = &view->table;
    AxisSet vacant = table_all_axes(table);
    for (size_t c = 0; c < table->column_count; c++) {
        vacant &= table->columns[c].storage == STORED_AXIS ? ~table->columns[c].along : ~0U;
    }
    vacant |= loose;
    for (size_t c = 0; c < table->column_count; c++) {
        AxisSet along = table->columns[c].along;
        Cell *values = computed->fixed[view->sources[c]];
        if (values && along & vacant && all_differ(values, table_width(table, along))) {
            view_show_as_axis(view, c, values);
            vacant &= ~along;
        }
    }
}

void computed_free(Computed *computed) {
    for (size_t c = 0; c < computed->column_count; c++) {
        free(computed->fixed[c]);
    }
    free(computed->fixed);
    free(computed->shown);
    formulas_free(&computed->formulas);
}
