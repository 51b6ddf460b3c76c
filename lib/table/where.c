#include "table/where.h"

#include "base/memory.h"
#include "table/script_traits.h"

/* `holds` has a flag for each cell of a block over the axes `over`. An axis is never emptied. */
static bool cut_axis(Axis *axis, const Table *table, size_t index, AxisSet over,
                     const bool *holds) {
    OWNED bool *wanted = NEW(bool, axis->size);
    size_t width = table_width(table, over);
    for (size_t i = 0; i < width; i++) {
        wanted[table_project(table, over, i, 1U << index)] |= holds[i];
    }
    size_t count = 0;
    for (size_t i = 0; i < axis->size; i++) {
        if (wanted[i]) {
            axis->values[count++] = axis->values[i];
        }
    }
    bool cut = count > 0 && count < axis->size;
    axis->size = cut ? count : axis->size;
    return cut;
}

static bool cut_axes(Where *where, Table *table, Error *err) {
    Expression *of_axes = where->of_axes = expression_part_on_axes(where->condition, table);
    AxisSet over = script_along(expression_script(of_axes), table);
    /* One row, of which only the axes are read. */
    OWNED Axis *axes = memcpy(NEW(Axis, MAX_AXES), table->axes, table->axis_count * sizeof(Axis));
    Table whole = *table;
    whole.row_count = 1;
    whole.axes = axes;
    OWNED bool *holds = NEW(bool, table_width(table, over));
    bool ok = expression_test(of_axes, &whole, holds, err);
    for (size_t a = 0; ok && a < table->axis_count; a++) {
        where->cuts_axes |= over >> a & 1 && cut_axis(&table->axes[a], &whole, a, over, holds);
    }
    return ok;
}

bool where_start(Where *where, const char *text, const Names *by, Table *table, Error *err) {
    if (!text) {
        return true;
    }
    where->condition = expression_compile(text, table, err);
    return (where->condition && expression_group(where->condition, table, by, err) &&
            (table->axis_count == 0 || cut_axes(where, table, err))) ||
           FAIL_WITHIN(err, "--where");
}

void where_add_rows(Where *where, const Table *whole, Table *table) {
    table_extend(table, whole->row_count, whole->column_count);
    regrid_rows(&where->regrid, whole, table, NULL);
}

bool where_select(Where *where, Table *table, Error *err) {
    return !where->condition || expression_select(where->condition, table, err) ||
           FAIL_WITHIN(err, "--where");
}

void where_report(const Where *where) {
    expression_report_labels(where->of_axes, "--where");
    expression_report_labels(where->condition, "--where");
}

void where_free(Where *where) {
    expression_free(where->of_axes);
    expression_free(where->condition);
    regrid_free(&where->regrid);
}
