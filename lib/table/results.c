#include "table/results.h"

#include "base/limits.h"
#include "base/memory.h"
#include "table/axes.h"

static bool refuse_twice(const char *name, Error *err) {
    return FAIL(err,
                "the result would have two columns named %s; name each column once, or copy it to "
                "another name with derive",
                name);
}

ResultRow results_heading(Table *result, const Groups *groups, const Table *input) {
    groups_start_result(groups, input, result);
    return (ResultRow){.table = result, .key_count = groups->column_count, .is_heading = true};
}

bool results_check(const ResultRow *heading, Error *err) {
    return !heading->clash || refuse_twice(heading->clash, err);
}

ResultRow results_add_row(Table *result, const Groups *groups, size_t group) {
    return (ResultRow){.table = result,
                       .key_count = groups->column_count,
                       .column = groups->column_count,
                       .index = groups_add_result_row(groups, group, result)};
}

static void put(ResultRow *row, const char *name, Cell cell, bool exact) {
    if (!row->is_heading) {
        Column *column = &row->table->columns[row->column++];
        if (column->storage == STORED_FLOATS) {
            column->floats[row->index] = (float)cell;
        } else {
            column->cells[row->index] = cell;
        }
    } else if (table_has_exactly(row->table, name, NULL)) {
        row->clash = intern(name);
    } else {
        (exact ? table_add_cells : table_add_floats)(row->table, name, "", row->along);
    }
}

void result_put(ResultRow *row, const char *name, Cell cell) {
    put(row, name, cell, false);
}

void result_put_exact(ResultRow *row, const char *name, Cell cell) {
    put(row, name, cell, true);
}

/* A map puts the same few words in cell after cell, so their labels are kept by address. */
void result_put_word(ResultRow *row, const char *name, const char *word) {
    static struct {
        const char *word;
        Cell label;
    } kept[61];
    size_t slot = (uintptr_t)word % COUNT_OF(kept);
    if (kept[slot].word != word) {
        kept[slot].word = word;
        kept[slot].label = cell_label(word);
    }
    put(row, name, kept[slot].label, true);
}

void result_put_interval(ResultRow *row, const char *name, Interval interval) {
    result_put(row, row->is_heading ? intern_format("%s_low", name) : name, interval.from);
    result_put(row, row->is_heading ? intern_format("%s_high", name) : name, interval.to);
}

bool result_groups_by(const ResultRow *row, const char *name) {
    size_t column;
    return table_has_exactly(row->table, name, &column) && column < row->key_count;
}

bool results_add_column(Table *result, const char *name, const char *unit, Error *err) {
    if (result->column_count == MAX_COLUMNS) {
        return FAIL(err, "the result would have over %d columns; name fewer", MAX_COLUMNS);
    }
    if (table_has_exactly(result, name, NULL)) {
        return refuse_twice(name, err);
    }
    table_add_column(result, name, unit);
    return true;
}
