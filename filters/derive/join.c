#include "derive/join.h"

#include "base/memory.h"
#include "cli/report.h"
#include "table/axes.h"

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

static bool find_keys(Join *join, const Table *table, const Names *by, Error *err) {
    join->key_columns = NEW(size_t, by->count);
    for (size_t i = 0; i < by->count; i++) {
        if (!table_find(table, by->items[i], &join->key_columns[i], err)) {
            return false;
        }
        table_add_column(&join->keys, by->items[i], "");
        join->along |= table->columns[join->key_columns[i]].along;
    }
    return groups_init(&join->own, &join->keys, by, err);
}

bool join_start(Join *join, const Stage *stage, Table *table, const Table *other, const char *name,
                Error *err) {
    *join = (Join){.name = name, .other = other, .first_added = table->column_count};
    if (!index_rows(&join->partners, other, &stage->by, err)) {
        return FAIL_WITHIN(err, "table '%s'", name);
    }
    if (!find_keys(join, table, &stage->by, err)) {
        return false;
    }
    for (size_t c = 0; c < other->column_count; c++) {
        const Column *source = &other->columns[c];
        size_t column = 0;
        if (is_key(&join->partners, c)) {
            continue;
        }
        if (!stage_add_column(stage, table, intern_format("%s.%s", name, source->name),
                              source->unit, &column, err)) {
            return false;
        }
        table_store_column(table, column, STORED_CELLS, join->along);
    }
    return true;
}

/* For each value of a joined column, its row in the other table, or SIZE_MAX. The caller frees. */
static size_t *find_partners(Join *join, const Table *table, size_t count) {
    Table *keys = &join->keys;
    table_read_columns(table, join->key_columns, join->along, 0, count, keys);
    size_t *partners = NEW(size_t, count);
    for (size_t i = 0; i < count; i++) {
        if (!groups_find_row(&join->partners, &join->own, keys, i, &partners[i])) {
            partners[i] = SIZE_MAX;
        }
    }
    return partners;
}

/* The warning counts rows of the long table. */
static void count_unmatched(Join *join, const Table *table, const size_t *partners, size_t count) {
    size_t size = table_block_size(table);
    size_t width = table_width(table, join->along);
    size_t unmatched = 0;
    for (size_t i = 0; i < count; i++) {
        unmatched += partners[i] == SIZE_MAX;
    }
    join->row_count += table_long_rows(table);
    join->unmatched += table->absent ? 0 : unmatched * (size / width);
    for (size_t i = 0; table->absent && unmatched > 0 && i < table->row_count * size; i++) {
        size_t index = table_project(table, table_all_axes(table), i % size, join->along);
        join->unmatched += !table->absent[i] && partners[i / size * width + index] == SIZE_MAX;
    }
}

bool join_rows(Join *join, Table *table, Error *err) {
    size_t count = table->row_count * table_width(table, join->along);
    OWNED size_t *partners = find_partners(join, table, count);
    count_unmatched(join, table, partners, count);
    Column *target = &table->columns[join->first_added];
    for (size_t c = 0; c < join->other->column_count; c++) {
        if (is_key(&join->partners, c)) {
            continue;
        }
        const Cell *source = join->other->columns[c].cells;
        for (size_t i = 0; i < count; i++) {
            target->cells[i] = partners[i] == SIZE_MAX ? CELL_MISSING : source[partners[i]];
        }
        column_inherit_spellings(target++, &join->other->columns[c]);
    }
    return groups_check_count(&join->own, err);
}

void join_report(const Join *join) {
    if (join->unmatched > 0) {
        WARN("%zu of %zu rows have no partner in '%s'", join->unmatched, join->row_count,
             join->name);
    }
}

void join_free(Join *join) {
    groups_free(&join->partners);
    groups_free(&join->own);
    table_free(&join->keys);
    free(join->key_columns);
}
