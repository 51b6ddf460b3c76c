#include "plot-export/figure/roles.h"

#include "base/memory.h"
#include "plot-export/figure/kind.h"

static const Column *find(const Table *table, const char *name, bool numeric, Error *err) {
    size_t column;
    bool ok = table_find(table, name, &column, err) &&
              (!numeric || table->row_count == 0 || table_numbers(table, column, err));
    return ok ? &table->columns[column] : NULL;
}

static bool find_bound(const Table *table, const Names *names, size_t index, const double **cells,
                       Error *err) {
    if (names->count == 0 || strcmp(names->items[index], "-") == 0) {
        return true;
    }
    const Column *column = find(table, names->items[index], true, err);
    *cells = column ? column->cells : NULL;
    return column != NULL;
}

static const Column *default_x(Roles *roles, const Table *table, const FigureSettings *settings) {
    size_t column;
    if (table_has(table, figure_settings_first_x(settings), &column)) {
        return &table->columns[column];
    }
    roles->row_numbers = (Column){"row", "", .cells = NEW(Cell, table->row_count)};
    for (size_t row = 0; row < table->row_count; row++) {
        roles->row_numbers.cells[row] = (Cell)(table->rows_before + row + 1);
    }
    return &roles->row_numbers;
}

static bool assign_x(Roles *roles, const Table *table, const FigureSettings *settings, Error *err) {
    roles->x_count = size_max(settings->x.count, 1);
    roles->x = NEW(const Column *, roles->x_count);
    if (settings->x.count == 0) {
        roles->x[0] = default_x(roles, table, settings);
    }
    for (size_t i = 0; i < settings->x.count; i++) {
        roles->x[i] = find(table, settings->x.items[i], settings->fit, err);
        if (!roles->x[i]) {
            return false;
        }
    }
    return true;
}

static bool assign_y(Roles *roles, const Table *table, const FigureSettings *settings, Error *err) {
    if (settings->y.count == 0) {
        return FAIL_USAGE(err, "a figure needs --y, from the columns %s",
                          table_column_names(table));
    }
    roles->y_count = settings->y.count;
    roles->y = NEW(Ordinate, roles->y_count);
    for (size_t i = 0; i < roles->y_count; i++) {
        Ordinate *y = &roles->y[i];
        y->column = find(table, settings->y.items[i], !settings->kind->is_map, err);
        if (!y->column || !find_bound(table, &settings->error, i, &y->error, err) ||
            !find_bound(table, &settings->low, i, &y->low, err) ||
            !find_bound(table, &settings->high, i, &y->high, err)) {
            return false;
        }
        y->name = settings->labels.count > 0 ? settings->labels.items[i] : y->column->name;
    }
    return true;
}

static bool assign_optional(const Table *table, const char *name, bool numeric,
                            const Column **column, Error *err) {
    *column = name ? find(table, name, numeric, err) : NULL;
    return !name || *column;
}

bool roles_assign(Roles *roles, const Table *table, const FigureSettings *settings, Error *err) {
    return assign_x(roles, table, settings, err) && assign_y(roles, table, settings, err) &&
           assign_optional(table, settings->z, true, &roles->z, err) &&
           assign_optional(table, settings->stars, false, &roles->stars, err) &&
           assign_optional(table, settings->clusters, true, &roles->clusters, err) &&
           groups_init(&roles->series, table, &settings->by, err) &&
           groups_init(&roles->panels, table, &settings->panel, err);
}

void roles_free(Roles *roles) {
    free(roles->x);
    free(roles->row_numbers.cells);
    free(roles->y);
    groups_free(&roles->series);
    groups_free(&roles->panels);
}
