#include "table/table.h"

#include "base/memory.h"
#include "base/scalar.h"
#include "table/cells.h"

#include <strings.h>

Cell *cells_copy(const Cell *cells, size_t count) {
    return memcpy(NEW(Cell, count), cells, count * sizeof *cells);
}

size_t table_width(const Table *table, AxisSet along) {
    size_t width = 1;
    for (size_t a = 0; along >> a; a++) {
        width *= along >> a & 1 ? table->axes[a].size : 1;
    }
    return width;
}

size_t table_row_bytes(const Table *table, const Column *column) {
    static const size_t sizes[] = {
        [STORED_CELLS] = sizeof(Cell),
        [STORED_FLOATS] = sizeof(float),
        [STORED_CODES] = sizeof(uint8_t),
        [STORED_AXIS] = 0,
    };
    return sizes[column->storage] * table_width(table, column->along);
}

static void fill_missing(const Table *table, Column *column, size_t first_row) {
    size_t width = table_width(table, column->along);
    size_t first = first_row * width;
    size_t count = table->row_count * width - first;
    if (column->storage == STORED_CELLS) {
        cells_fill(column->cells + first, count, CELL_MISSING);
    } else if (column->storage == STORED_CODES) {
        memset(column->codes + first, 0, count);
    }
    if (column->storage == STORED_FLOATS) {
        /* A float with every bit set is a NaN. */
        memset(column->floats + first, 0xff, count * sizeof(float));
    }
}

static void fit_capacity(const Table *table, Column *column) {
    RESIZE(column->codes, table->capacity * table_row_bytes(table, column));
}

size_t table_add_column_like(Table *table, const Column *model) {
    Column column = *model;
    column.cells = NULL;
    column.levels = model->levels ? cells_copy(model->levels, model->level_count) : NULL;
    fit_capacity(table, &column);
    fill_missing(table, &column, 0);
    RESERVE(table->columns, table->column_capacity, table->column_count + 1);
    table->columns[table->column_count] = column;
    return table->column_count++;
}

void table_store_column(Table *table, size_t column, Storage storage, AxisSet along) {
    table->columns[column].storage = storage;
    table->columns[column].along = along;
    table->columns[column].is_axis |= storage == STORED_AXIS;
    fit_capacity(table, &table->columns[column]);
}

size_t table_add_column(Table *table, const char *name, const char *unit) {
    return table_add_column_like(table,
                                 &(Column){.name = intern(name), .unit = intern(unit ? unit : "")});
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
        Column plain = column_plain(&model->columns[c]);
        table_add_column_like(table, &plain);
    }
}

size_t table_extend(Table *table, size_t count, size_t unset_columns) {
    size_t first = table->row_count;
    table->row_count += count;
    if (table->row_count > table->capacity) {
        table->capacity = size_max(table->row_count, 2 * table->capacity);
        for (size_t c = 0; c < table->column_count; c++) {
            fit_capacity(table, &table->columns[c]);
        }
    }
    for (size_t c = unset_columns; c < table->column_count; c++) {
        fill_missing(table, &table->columns[c], first);
    }
    if (table->absent) {
        size_t size = table_block_size(table);
        RESIZE(table->absent, table->capacity * size);
        memset(table->absent + first * size, 0, count * size);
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

uint8_t *table_absent(Table *table, size_t row) {
    size_t size = table_block_size(table);
    if (!table->absent) {
        table->absent = NEW(uint8_t, table->capacity * size);
    }
    return table->absent + row * size;
}

void table_append(Table *table, const Table *source, size_t first, size_t count) {
    size_t row = table_extend(table, count, source->column_count);
    for (size_t c = 0; c < source->column_count; c++) {
        size_t bytes = table_row_bytes(source, &source->columns[c]);
        memcpy(table->columns[c].codes + row * bytes, source->columns[c].codes + first * bytes,
               count * bytes);
        column_inherit_spellings(&table->columns[c], &source->columns[c]);
    }
    if (source->absent) {
        size_t size = table_block_size(source);
        memcpy(table_absent(table, row), source->absent + first * size, count * size);
    }
}

void table_drop_rows(Table *table, size_t count) {
    table->row_count -= count;
    table->rows_before += count;
    for (size_t c = 0; table->row_count > 0 && c < table->column_count; c++) {
        Column *column = &table->columns[c];
        size_t bytes = table_row_bytes(table, column);
        memmove(column->codes, column->codes + count * bytes, table->row_count * bytes);
    }
    if (table->row_count == 0) {
        free(table->kept);
        free(table->absent);
        table->kept = NULL;
        table->absent = NULL;
    }
    if (table->kept) {
        memmove(table->kept, table->kept + count, table->row_count * sizeof *table->kept);
    }
    if (table->absent) {
        size_t size = table_block_size(table);
        memmove(table->absent, table->absent + count * size, table->row_count * size);
    }
}

/* Moves the listed rows, which ascend, to the front. */
static void pack_rows(uint8_t *data, size_t row_bytes, const size_t *rows, size_t count) {
    for (size_t row = 0; row < count; row++) {
        if (row_bytes == sizeof(Cell)) {
            memmove(data + row * sizeof(Cell), data + rows[row] * sizeof(Cell), sizeof(Cell));
        } else if (rows[row] != row) {
            memcpy(data + row * row_bytes, data + rows[row] * row_bytes, row_bytes);
        }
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
        pack_rows(table->columns[c].codes, table_row_bytes(table, &table->columns[c]), kept, count);
    }
    if (table->absent) {
        pack_rows(table->absent, table_block_size(table), kept, count);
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
        free(table->columns[c].levels);
    }
    for (size_t a = 0; a < table->axis_count; a++) {
        free(table->axes[a].values);
    }
    free(table->axes);
    free(table->absent);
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
        if (*table->columns[c].name) {
            names_add(&names, table->columns[c].name);
        }
    }
    return names_join(&names);
}

/* The one column that is named TABLE.NAME, as derive --join names them. */
static bool has_joined(const Table *table, const char *name, size_t *column) {
    size_t matches = 0;
    for (size_t c = 0; c < table->column_count; c++) {
        const char *dot = strchr(table->columns[c].name, '.');
        if (dot && strcmp(dot + 1, name) == 0 && matches++ == 0) {
            *column = c;
        }
    }
    return matches == 1;
}

bool table_means(const Table *table, const char *name, size_t *column) {
    size_t unwanted;
    return table_has(table, name, column) || has_joined(table, name, column ? column : &unwanted);
}

bool table_find(const Table *table, const char *name, size_t *column, Error *err) {
    return table_means(table, name, column) ||
           FAIL(err, "no column '%s'; the columns are %s", name, table_column_names(table));
}

Cell table_cell_or(const Table *table, const char *name, size_t row, Cell otherwise) {
    size_t column;
    bool found = table_has(table, name, &column) && !table->columns[column].along;
    return found ? table->columns[column].cells[row] : otherwise;
}

const double *table_numbers(const Table *table, size_t column, Error *err) {
    const Cell *cells = table->columns[column].cells;
    if (table->columns[column].along) {
        error_set(err, ERROR_DATA, "column '%s' has several values a trial, where one is needed",
                  table->columns[column].name);
        return NULL;
    }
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
