#include "table/results.h"

#include "base/limits.h"

bool results_add_column(Table *result, const char *name, const char *unit, Error *err) {
    if (result->column_count == MAX_COLUMNS) {
        return FAIL(err, "the result would have over %d columns; name fewer", MAX_COLUMNS);
    }
    if (table_has_exactly(result, name, NULL)) {
        return FAIL(err,
                    "the result would have two columns named %s; name each column once, or "
                    "copy it to another name with derive",
                    name);
    }
    table_add_column(result, name, unit);
    return true;
}

bool results_add_columns(Table *result, const Fields *fields, Error *err) {
    for (const Field *field = fields->items; field->name; field++) {
        if (!results_add_column(result, field->name, "", err)) {
            return false;
        }
    }
    return true;
}

void results_add_row(Table *result, const Groups *groups, size_t group, const Fields *fields) {
    size_t row = groups_add_result_row(groups, group, result);
    Column *column = result->columns + groups->column_count;
    for (const Field *field = fields->items; field->name; field++, column++) {
        column->cells[row] = field->cell;
    }
}
