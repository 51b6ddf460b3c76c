#include "columns/join.h"

#include "base/memory.h"
#include "cli/report.h"

bool join_find_key(const Groups *keys, Groups *own, const Table *table, size_t row, size_t *key) {
    const Cell *cells = groups_cells(own, groups_of_row(own, table, row));
    return dictionary_find(&keys->keys, cells, own->column_count * sizeof *cells, key);
}

/* Afterwards the number of each key is that of its row. */
static bool index_rows(Groups *keys, const Table *other, const Names *by, Error *err) {
    if (!groups_init(keys, other, by, err)) {
        return false;
    }
    for (size_t row = 0; row < other->row_count; row++) {
        size_t key = groups_of_row(keys, other, row);
        if (key != row) {
            return FAIL(err, "rows %zu and %zu have one key (%s); tell them apart with --by",
                        key + 1, row + 1, groups_describe(keys, other, key));
        }
        if (!groups_check_count(keys, err)) {
            return false;
        }
    }
    return true;
}

static bool is_key(const Groups *keys, size_t column) {
    for (size_t i = 0; i < keys->column_count; i++) {
        if (keys->columns[i] == column) {
            return true;
        }
    }
    return false;
}

/* Each row's partner, or SIZE_MAX. Returns how many rows have one. */
static size_t find_partners(Groups *own, const Table *table, const Groups *keys, size_t *partners) {
    size_t found = 0;
    for (size_t row = 0; row < table->row_count; row++) {
        if (join_find_key(keys, own, table, row, &partners[row])) {
            found++;
        } else {
            partners[row] = SIZE_MAX;
        }
    }
    return found;
}

bool join_tables(const Stage *stage, Table *table, const Table *other, const char *name,
                 Error *err) {
    OWNED_BY(groups_free) Groups keys = {0};
    OWNED_BY(groups_free) Groups own = {0};
    if (!index_rows(&keys, other, &stage->by, err)) {
        return FAIL_WITHIN(err, "table '%s'", name);
    }
    if (!groups_init(&own, table, &stage->by, err)) {
        return false;
    }
    OWNED size_t *partners = NEW(size_t, table->row_count);
    size_t found = find_partners(&own, table, &keys, partners);
    if (found < table->row_count) {
        WARN("%zu of %zu rows have no partner in '%s'", table->row_count - found, table->row_count,
             name);
    }
    for (size_t c = 0; c < other->column_count; c++) {
        const Column *source = &other->columns[c];
        size_t column = 0;
        if (is_key(&keys, c)) {
            continue;
        }
        if (!stage_add_column(stage, table, intern_format("%s.%s", name, source->name),
                              source->unit, &column, err)) {
            return false;
        }
        for (size_t row = 0; row < table->row_count; row++) {
            if (partners[row] != SIZE_MAX) {
                table->columns[column].cells[row] = source->cells[partners[row]];
            }
        }
    }
    return true;
}
