#include "derive/sorter.h"

#include "base/memory.h"
#include "base/scalar.h"
#include "stats/ranks.h"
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
        column_inherit_spellings(&sorter->rows.columns[c], &table->columns[c]);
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

/* Runs of digits count as numbers. */
static int compare_labels(const void *first, const void *second) {
    char unused[NUMBER_TEXT_SIZE];
    return strverscmp(cell_text(*(const Cell *)first, unused),
                      cell_text(*(const Cell *)second, unused));
}

static uint32_t label_number(Cell label) {
    return (uint32_t)cell_bits(label);
}

/* The place of each of the key's labels, by its interned number. The caller frees. */
static uint32_t *rank_labels(const Sorter *sorter, size_t key) {
    const size_t count = sorter->held.count;
    size_t limit = 0;
    for (size_t row = 0; row < count; row++) {
        const Cell cell = sorter->keys[row * sorter->key_count + key];
        limit = size_max(limit, cell_is_label(cell) ? label_number(cell) + (size_t)1 : 0);
    }
    uint32_t *ranks = NEW(uint32_t, limit);
    OWNED Cell *labels = NEW(Cell, limit);
    size_t label_count = 0;
    for (size_t row = 0; limit > 0 && row < count; row++) {
        const Cell cell = sorter->keys[row * sorter->key_count + key];
        if (cell_is_label(cell) && ranks[label_number(cell)]++ == 0) {
            labels[label_count++] = cell;
        }
    }
    qsort(labels, label_count, sizeof *labels, compare_labels);
    for (size_t i = 0; i < label_count; i++) {
        ranks[label_number(labels[i])] = (uint32_t)i;
    }
    return ranks;
}

/* Equal values stay as they came. */
static void reorder(Sorter *sorter, const double *values) {
    OWNED size_t *former = sorter->order;
    sorter->order = ranks_order(values, sorter->held.count);
    for (size_t i = 0; former && i < sorter->held.count; i++) {
        sorter->order[i] = former[sorter->order[i]];
    }
}

static Cell key_at(const Sorter *sorter, size_t place, size_t key) {
    return sorter->keys[(sorter->order ? sorter->order[place] : place) * sorter->key_count + key];
}

/* Numbers come before labels, and missing values last in either direction. */
static void sort_by(Sorter *sorter, size_t key) {
    const size_t count = sorter->held.count;
    const double sign = sorter->descending[key] ? -1 : 1;
    OWNED uint32_t *ranks = rank_labels(sorter, key);
    OWNED double *values = NEW(double, count);
    unsigned kinds = 0;
    for (size_t i = 0; i < count; i++) {
        const Cell cell = key_at(sorter, i, key);
        kinds |= cell_is_number(cell) ? 1 : cell_is_label(cell) ? 2 : 4;
        values[i] = sign * (cell_is_number(cell)  ? cell
                            : cell_is_label(cell) ? ranks[label_number(cell)]
                                                  : 0);
    }
    reorder(sorter, values);
    if (__builtin_popcount(kinds) > 1) {
        for (size_t i = 0; i < count; i++) {
            const Cell cell = key_at(sorter, i, key);
            values[i] = cell_is_missing(cell) ? 2 : sign * cell_is_label(cell);
        }
        reorder(sorter, values);
    }
}

bool sorter_next(Sorter *sorter, Error *err) {
    for (size_t key = sorter->order ? 0 : sorter->key_count; key-- > 0;) {
        sort_by(sorter, key);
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
