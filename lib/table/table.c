#include "table/table.h"

#include "base/memory.h"
#include "base/scalar.h"
#include "table/cells.h"

#include <strings.h>

size_t table_add_column(Table *table, const char *name, const char *unit) {
    Cell *cells = NULL;
    RESIZE(cells, table->capacity);
    cells_fill(cells, table->row_count, CELL_MISSING);
    RESERVE(table->columns, table->column_capacity, table->column_count + 1);
    table->columns[table->column_count] = (Column){intern(name), intern(unit ? unit : ""), cells};
    return table->column_count++;
}

void table_add_columns(Table *table, const char *names, const char *unit) {
    OWNED_BY(names_free) Names list = {0};
    names_split(&list, names, ',');
    for (size_t i = 0; i < list.count; i++) {
        table_add_column(table, list.items[i], unit);
    }
}

void table_add_columns_of(Table *table, const Table *model) {
    for (size_t c = 0; c < model->column_count; c++) {
        table_add_column(table, model->columns[c].name, model->columns[c].unit);
    }
}

size_t table_extend(Table *table, size_t count, size_t unset_columns) {
    size_t first = table->row_count;
    table->row_count += count;
    if (table->row_count > table->capacity) {
        table->capacity = size_max(table->row_count, 2 * table->capacity);
        for (size_t c = 0; c < table->column_count; c++) {
            RESIZE(table->columns[c].cells, table->capacity);
        }
    }
    for (size_t c = unset_columns; c < table->column_count; c++) {
        cells_fill(table->columns[c].cells + first, count, CELL_MISSING);
    }
    if (table->kept) {
        RESIZE(table->kept, table->capacity);
        for (size_t row = first; row < table->row_count; row++) {
            table->kept[row] = row > 0 ? table->kept[row - 1] + 1 : table->rows_before;
        }
    }
    return first;
}

size_t table_add_rows(Table *table, size_t count) {
    return table_extend(table, count, 0);
}

void table_add_row(Table *table, const Cell *cells) {
    size_t row = table_extend(table, 1, table->column_count);
    for (size_t c = 0; c < table->column_count; c++) {
        table->columns[c].cells[row] = cells[c];
    }
}

void table_append(Table *table, const Table *source, size_t first, size_t count) {
    size_t row = table_extend(table, count, source->column_count);
    for (size_t c = 0; c < source->column_count; c++) {
        memcpy(table->columns[c].cells + row, source->columns[c].cells + first,
               count * sizeof(Cell));
    }
}

void table_drop_rows(Table *table, size_t count) {
    table->row_count -= count;
    table->rows_before += count;
    for (size_t c = 0; table->row_count > 0 && c < table->column_count; c++) {
        Cell *cells = table->columns[c].cells;
        memmove(cells, cells + count, table->row_count * sizeof *cells);
    }
    if (table->row_count == 0) {
        free(table->kept);
        table->kept = NULL;
    } else if (table->kept) {
        memmove(table->kept, table->kept + count, table->row_count * sizeof *table->kept);
    }
}

void table_keep(Table *table, const bool *flags) {
    size_t *kept = NEW(size_t, table->capacity);
    size_t count = 0;
    for (size_t row = 0; row < table->row_count; row++) {
        if (flags[row]) {
            kept[count++] = row;
        }
    }
    for (size_t c = 0; c < table->column_count; c++) {
        Cell *cells = table->columns[c].cells;
        for (size_t row = 0; row < count; row++) {
            cells[row] = cells[kept[row]];
        }
    }
    for (size_t row = 0; row < count; row++) {
        kept[row] = table_row_number(table, kept[row]) - 1;
    }
    free(table->kept);
    table->kept = kept;
    table->row_count = count;
}

void table_free(Table *table) {
    for (size_t c = 0; c < table->column_count; c++) {
        free(table->columns[c].cells);
    }
    free(table->columns);
    free(table->kept);
    *table = (Table){0};
}

bool table_has(const Table *table, const char *name, size_t *column) {
    size_t matches = 0;
    size_t match = 0;
    if (table_has_exactly(table, name, column)) {
        return true;
    }
    for (size_t c = 0; c < table->column_count; c++) {
        if (strcasecmp(table->columns[c].name, name) == 0) {
            match = c;
            matches++;
        }
    }
    if (matches == 1 && column) {
        *column = match;
    }
    return matches == 1;
}

bool table_has_exactly(const Table *table, const char *name, size_t *column) {
    for (size_t c = 0; c < table->column_count; c++) {
        if (strcmp(table->columns[c].name, name) == 0) {
            if (column) {
                *column = c;
            }
            return true;
        }
    }
    return false;
}

const char *table_column_names(const Table *table) {
    OWNED_BY(names_free) Names names = {0};
    for (size_t c = 0; c < table->column_count; c++) {
        names_add(&names, table->columns[c].name);
    }
    return names_join(&names);
}

bool table_find(const Table *table, const char *name, size_t *column, Error *err) {
    return table_has(table, name, column) ||
           FAIL(err, "no column '%s'; the columns are %s", name, table_column_names(table));
}

Cell table_cell_or(const Table *table, const char *name, size_t row, Cell otherwise) {
    size_t column;
    return table_has(table, name, &column) ? table->columns[column].cells[row] : otherwise;
}

const double *table_numbers(const Table *table, size_t column, Error *err) {
    const Cell *cells = table->columns[column].cells;
    if (!cells_have_label(cells, table->row_count)) {
        return cells;
    }
    size_t row = 0;
    while (!cell_is_label(cells[row])) {
        row++;
    }
    error_set(err, ERROR_DATA, "column '%s', row %zu: '%.80s' is not a number",
              table->columns[column].name, table_row_number(table, row), cell_name(cells[row]));
    return NULL;
}

size_t table_row_number(const Table *table, size_t row) {
    return (table->kept ? table->kept[row] : table->rows_before + row) + 1;
}
