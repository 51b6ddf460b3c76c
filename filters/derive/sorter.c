#include "derive/sorter.h"

#include "base/memory.h"
#include "table/axes.h"

const char *sort_key_name(const char *item, const Table *table) {
    return item + (item[0] == '-' && !table_has(table, item, NULL));
}

bool sorter_start(Sorter *sorter, const Names *keys, const Table *table, Error *err) {
    sorter->key_count = keys->count;
    sorter->columns = NEW(size_t, keys->count);
    sorter->descending = NEW(bool, keys->count);
    AxisSet along = 0;
    for (size_t i = 0; i < keys->count; i++) {
        const char *name = sort_key_name(keys->items[i], table);
        sorter->descending[i] = name != keys->items[i];
        if (!table_find(table, name, &sorter->columns[i], err)) {
            return FAIL_WITHIN(err, "--sort");
        }
        along |= table->columns[sorter->columns[i]].along;
    }
    (along ? table_add_columns_of : table_add_layout_of)(&sorter->rows, table);
    return true;
}

static bool hold(Sorter *sorter, const Table *table, Error *err) {
    size_t width = sorter->key_count;
    RESERVE(sorter->keys, sorter->capacity, (sorter->held.count + table->row_count) * width);
    for (size_t c = 0; c < table->column_count; c++) {
        column_add_clash(&sorter->rows.columns[c], table->columns[c].clash);
    }
    Cell *key = sorter->keys + sorter->held.count * width;
    for (size_t row = 0; row < table->row_count; row++) {
        for (size_t i = 0; i < width; i++) {
            *key++ = table->columns[sorter->columns[i]].cells[row];
        }
    }
    return held_rows_add(&sorter->held, table, err);
}

bool sorter_add(Sorter *sorter, const Table *table, Error *err) {
    if (table->axis_count == sorter->rows.axis_count) {
        return hold(sorter, table, err);
    }
    OWNED_BY(table_free) Table expanded = {.rows_before = sorter->held.count};
    table_add_columns_of(&expanded, table);
    for (size_t position = 0; table_expand_next(table, &position, &expanded);) {
        if (!hold(sorter, &expanded, err)) {
            return false;
        }
        table_drop_rows(&expanded, expanded.row_count);
    }
    return true;
}

/* Numbers come before labels, in which runs of digits count as numbers. */
static int compare_present(Cell a, Cell b) {
    if (cell_is_label(a) && cell_is_label(b)) {
        char unused[NUMBER_TEXT_SIZE];
        return strverscmp(cell_text(a, unused), cell_text(b, unused));
    }
    return isunordered(a, b) ? cell_is_label(a) - cell_is_label(b) : (a > b) - (a < b);
}

/* Missing values come last in either direction, and equal rows stay as they came. */
static int compare_rows(const void *first, const void *second, void *context) {
    const Sorter *sorter = context;
    size_t rows[] = {*(const size_t *)first, *(const size_t *)second};
    for (size_t i = 0; i < sorter->key_count; i++) {
        Cell a = sorter->keys[rows[0] * sorter->key_count + i];
        Cell b = sorter->keys[rows[1] * sorter->key_count + i];
        int order = cell_is_missing(a) - cell_is_missing(b);
        if (order == 0 && !cell_equal(a, b)) {
            order = sorter->descending[i] ? compare_present(b, a) : compare_present(a, b);
        }
        if (order != 0) {
            return order;
        }
    }
    return (rows[0] > rows[1]) - (rows[0] < rows[1]);
}

bool sorter_next(Sorter *sorter, Error *err) {
    if (!sorter->order) {
        sorter->order = NEW(size_t, sorter->held.count);
        for (size_t row = 0; row < sorter->held.count; row++) {
            sorter->order[row] = row;
        }
        qsort_r(sorter->order, sorter->held.count, sizeof(size_t), compare_rows, sorter);
    }
    return held_rows_next(&sorter->held, sorter->order, &sorter->taken, &sorter->rows, err);
}

void sorter_free(Sorter *sorter) {
    free(sorter->columns);
    free(sorter->descending);
    free(sorter->keys);
    free(sorter->order);
    held_rows_free(&sorter->held);
    table_free(&sorter->rows);
}
