#include "table/groups.h"

#include "base/buffer.h"
#include "base/limits.h"
#include "base/memory.h"
#include "table/cells.h"

enum { RECENT_BITS = 12, FEW_COLUMNS = 8 };

bool column_check_clash(const Column *column, Error *err) {
    return column->clash == NULL ||
           FAIL(
               err,
               "column '%s' has both %s, which are one number; if they differ, read the file with "
               "acquire --labels %s, and if they do not, add 0 to the column with derive --replace",
               column->name, column->clash, column->name);
}

bool groups_init(Groups *groups, const Table *table, const Names *columns, Error *err) {
    *groups = (Groups){
        .column_count = columns->count,
        .columns = NEW(size_t, columns->count),
        .cases = NEW(CaseWatch, columns->count),
        .key = NEW(uint64_t, columns->count),
    };
    for (size_t i = 0; i < columns->count; i++) {
        if (!table_find(table, columns->items[i], &groups->columns[i], err) ||
            !column_check_clash(&table->columns[groups->columns[i]], err)) {
            groups_free(groups);
            return false;
        }
    }
    return true;
}

void groups_free(Groups *groups) {
    for (size_t i = 0; i < groups->column_count; i++) {
        case_watch_free(&groups->cases[i]);
    }
    free(groups->cases);
    free(groups->columns);
    free(groups->key);
    free(groups->recent);
    dictionary_free(&groups->keys);
    *groups = (Groups){0};
}

size_t groups_count(const Groups *groups) {
    return groups->keys.count;
}

bool groups_check_count(const Groups *groups, Error *err) {
    if (groups_count(groups) > MAX_GROUPS) {
        return FAIL(err, "the rows make more than the limit of %d groups; group by coarser columns",
                    MAX_GROUPS);
    }
    return column_check_clash(&groups->clashing, err);
}

static bool has_key(const Groups *groups, size_t group) {
    const Cell *cells = groups_cells(groups, group);
    for (size_t i = 0; i < groups->column_count; i++) {
        if (cell_bits(cells[i]) != groups->key[i]) {
            return false;
        }
    }
    return true;
}

size_t groups_of_row(Groups *groups, const Table *table, size_t row) {
    for (size_t i = 0; i < groups->column_count; i++) {
        const Column *column = &table->columns[groups->columns[i]];
        groups->key[i] = cell_key(column->cells[row]);
        if (column->clash != NULL) {
            groups->clashing = (Column){.name = column->name, .clash = column->clash};
        }
    }
    /* Most rows belong to the last row's group (by run) or to the next one (by trial). */
    for (size_t group = groups->latest; group <= groups->latest + 1; group++) {
        if (group < groups_count(groups) && has_key(groups, group)) {
            groups->latest = group;
            return group;
        }
    }
    size_t known = groups_count(groups);
    groups->latest =
        dictionary_add(&groups->keys, groups->key, groups->column_count * sizeof *groups->key);
    for (size_t i = 0; groups->latest == known && i < groups->column_count; i++) {
        const Column *column = &table->columns[groups->columns[i]];
        case_watch_add(&groups->cases[i], column->name, column->cells[row]);
    }
    return groups->latest;
}

void groups_of_rows(Groups *groups, const Table *table, size_t first, size_t count,
                    uint32_t *numbers) {
    uint64_t hashes[GROUPED_AT_ONCE] = {0};
    const Cell *columns[FEW_COLUMNS];
    const size_t width = groups->column_count <= FEW_COLUMNS ? groups->column_count : 0;
    for (size_t i = 0; i < width; i++) {
        columns[i] = table->columns[groups->columns[i]].cells + first;
        for (size_t row = 0; row < count; row++) {
            const uint64_t bits = cell_bits(columns[i][row]);
            hashes[row] = (hashes[row] ^ bits ^ bits >> 32) * UINT64_C(0x9e3779b97f4a7c15);
        }
    }
    groups->recent = groups->recent ? groups->recent : NEW(uint32_t, 1 << RECENT_BITS);
    /* The first row always goes the long way, which notices a clash. */
    for (size_t row = 0; row < count; row++) {
        uint32_t *recent = &groups->recent[hashes[row] >> (64 - RECENT_BITS)];
        uint64_t differ = row == 0 || width == 0;
        const Cell *key = differ ? NULL : groups_cells(groups, *recent);
        for (size_t i = 0; key && i < width; i++) {
            differ |= cell_bits(key[i]) ^ cell_bits(columns[i][row]);
        }
        if (differ) {
            *recent = (uint32_t)groups_of_row(groups, table, first + row);
        }
        numbers[row] = *recent;
    }
}

bool groups_find_row(const Groups *keys, Groups *own, const Table *table, size_t row, size_t *key) {
    const Cell *cells = groups_cells(own, groups_of_row(own, table, row));
    return dictionary_find(&keys->keys, cells, own->column_count * sizeof *cells, key);
}

size_t groups_extent(const Groups *groups, const Table *table, size_t row, size_t most) {
    for (size_t i = 0; i < groups->column_count; i++) {
        most = cells_repeats(table->columns[groups->columns[i]].cells + row, most);
    }
    return most;
}

Partition groups_partition(Groups *groups, const Table *table) {
    OWNED size_t *group_of = NEW(size_t, table->row_count);
    for (size_t row = 0; row < table->row_count; row++) {
        group_of[row] = groups_of_row(groups, table, row);
    }
    size_t count = groups_count(groups);
    Partition partition = {count, NEW(size_t, count + 1), NEW(size_t, table->row_count)};
    /* A counting sort: each entry starts as its group's end, and counts down to its start. */
    for (size_t row = 0; row < table->row_count; row++) {
        partition.starts[group_of[row]]++;
    }
    for (size_t group = 1; group <= count; group++) {
        partition.starts[group] += partition.starts[group - 1];
    }
    for (size_t row = table->row_count; row-- > 0;) {
        partition.rows[--partition.starts[group_of[row]]] = row;
    }
    return partition;
}

void partition_free(Partition *partition) {
    free(partition->starts);
    free(partition->rows);
    *partition = (Partition){0};
}

const Cell *groups_cells(const Groups *groups, size_t group) {
    return (const Cell *)groups->keys.entries[group].key;
}

void groups_start_result(const Groups *groups, const Table *table, Table *result) {
    for (size_t i = 0; i < groups->column_count; i++) {
        Column plain = column_plain(&table->columns[groups->columns[i]]);
        table_add_column_like(result, &plain);
    }
}

size_t groups_add_result_row(const Groups *groups, size_t group, Table *result) {
    size_t row = table_add_rows(result, 1);
    for (size_t i = 0; i < groups->column_count; i++) {
        result->columns[i].cells[row] = groups_cells(groups, group)[i];
    }
    return row;
}

const char *groups_describe(const Groups *groups, const Table *table, size_t group) {
    OWNED_BY(buffer_free) Buffer text = {0};
    for (size_t i = 0; i < groups->column_count; i++) {
        buffer_printf(&text, "%s%s=%s", i > 0 ? ", " : "", table->columns[groups->columns[i]].name,
                      cell_name(groups_cells(groups, group)[i]));
    }
    return intern(groups->column_count > 0 ? buffer_text(&text) : "all rows");
}
