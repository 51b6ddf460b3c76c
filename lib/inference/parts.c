#include "inference/parts.h"

#include "base/limits.h"
#include "base/memory.h"

enum { USED_BY = 1, USED_ACROSS = 2, USED_AS_VALUE = 4, USED_AS_KEY = 8 };

static bool mark(const Table *table, const Names *names, uint8_t use, uint8_t *used, Error *err) {
    for (size_t i = 0; i < names->count; i++) {
        size_t column;
        if (!table_find(table, names->items[i], &column, err)) {
            return false;
        }
        used[column] |= use;
    }
    return true;
}

static bool mark_uses(const Table *table, const ColumnUses *uses, const Inference *inference,
                      uint8_t *used, Error *err) {
    OWNED_BY(names_free) Names keys = {0};
    names_add_all(&keys, &inference->unit);
    if (uses->between) {
        names_add(&keys, uses->between);
    }
    return mark(table, uses->by, USED_BY, used, err) &&
           mark(table, &inference->across, USED_ACROSS, used, err) &&
           mark(table, uses->kept, USED_AS_VALUE, used, err) &&
           mark(table, &keys, USED_AS_KEY, used, err);
}

static bool needs_long_table(const Column *column, uint8_t use) {
    if (column->storage == STORED_AXIS) {
        return use & (USED_AS_VALUE | USED_AS_KEY);
    }
    if (!column->along) {
        return use & USED_ACROSS;
    }
    return column->storage == STORED_CODES ? use : use & ~USED_AS_VALUE;
}

/* Such as a mean spectrum, or one for each --by group: its cells are all that can be compared. */
static bool has_one_block_a_group(const Table *table, const uint8_t *used) {
    for (size_t c = 0; c < table->column_count; c++) {
        if (!table->columns[c].along && !(used[c] & USED_BY)) {
            return false;
        }
    }
    return table->axis_count > 0;
}

static void choose_columns(Parts *parts, const Table *table, const ColumnUses *uses,
                           const uint8_t *used) {
    bool summary = has_one_block_a_group(table, used);
    for (size_t i = 0; i < uses->by->count; i++) {
        size_t c;
        if (table_means(table, uses->by->items[i], &c) && !table->columns[c].is_axis &&
            !(used[c] & USED_ACROSS)) {
            names_add(&parts->by, uses->by->items[i]);
        }
    }
    for (size_t c = 0; !parts->blocks && c < table->column_count; c++) {
        const Column *column = &table->columns[c];
        bool apart = used[c] & USED_BY || (!used[c] && !summary);
        if (used[c] & USED_ACROSS || (column->is_axis && apart)) {
            names_add(uses->running ? &parts->by : &parts->across, column->name);
        } else if (column->is_axis) {
            parts->not_trials = true;
        }
    }
}

bool parts_choose(Parts *parts, const Table *table, const ColumnUses *uses,
                  const Inference *inference, Error *err) {
    OWNED uint8_t *used = NEW(uint8_t, table->column_count);
    if (!mark_uses(table, uses, inference, used, err)) {
        return false;
    }
    parts->expands = has_one_block_a_group(table, used);
    for (size_t c = 0; table->axis_count > 0 && c < table->column_count; c++) {
        parts->expands |= needs_long_table(&table->columns[c], used[c]);
        parts->axes |= used[c] ? table->columns[c].along : 0;
    }
    parts->blocks = table->axis_count > 0 && !parts->expands;
    choose_columns(parts, table, uses, used);
    if (parts->not_trials && inference_takes_rows(inference) &&
        !has_one_block_a_group(table, used)) {
        return FAIL(err, "this compares the parts of each trial, which are not independent; give "
                         "--unit the column that names the trials");
    }
    return parts->across.count <= MAX_AXES ||
           FAIL_USAGE(err, "--across takes at most %d columns", MAX_AXES);
}

void parts_free(Parts *parts) {
    names_free(&parts->by);
    names_free(&parts->across);
}

/* The column may have been renamed. */
static const char *shown_name(const Table *table, size_t axis) {
    for (size_t c = 0; c < table->column_count; c++) {
        if (table->columns[c].storage == STORED_AXIS && column_axis(&table->columns[c]) == axis) {
            return table->columns[c].name;
        }
    }
    return table->axes[axis].name;
}

uint32_t *parts_grid_of_axes(const Parts *parts, const Table *table, const Inference *inference,
                             CellGrid *grid) {
    for (size_t a = 0; a < table->axis_count; a++) {
        const Axis *axis = &table->axes[a];
        if (parts->axes >> a & 1) {
            table_add_axis(&grid->layout, shown_name(table, a), axis->unit, axis->values,
                           axis->size);
        }
    }
    cell_grid_arrange(grid, inference);
    /* Along the other axes nothing that is read varies, so their first values will do. */
    OWNED uint32_t *in_table = NEW(uint32_t, grid->cell_count);
    for (size_t i = table_block_size(table); i-- > 0;) {
        in_table[table_project(table, table_all_axes(table), i, parts->axes)] = (uint32_t)i;
    }
    uint32_t *sources = NEW(uint32_t, grid->cell_count);
    for (size_t cell = 0; cell < grid->cell_count; cell++) {
        sources[cell] = in_table[grid->indices[cell]];
    }
    return sources;
}

/* Adds an axis of one column's values, sorted if all are numbers, and folds each group's index
 * along it into `indices`. */
static void add_axis_of_values(const Groups *across, size_t key, const Column *column,
                               Table *layout, size_t *indices) {
    size_t count = groups_count(across);
    OWNED Cell *values = NEW(Cell, count);
    bool numeric = true;
    for (size_t group = 0; group < count; group++) {
        values[group] = groups_cells(across, group)[key];
        numeric &= cell_is_number(values[group]);
    }
    if (numeric) {
        qsort(values, count, sizeof *values, compare_doubles);
    }
    OWNED_BY(dictionary_free) Dictionary distinct = {0};
    for (size_t i = 0; i < count; i++) {
        uint64_t bits = cell_key(values[i]);
        values[dictionary_add(&distinct, &bits, sizeof bits)] = values[i];
    }
    table_add_axis(layout, column->name, column->unit, values, distinct.count);
    for (size_t group = 0; group < count; group++) {
        uint64_t bits = cell_key(groups_cells(across, group)[key]);
        indices[group] =
            indices[group] * distinct.count + dictionary_add(&distinct, &bits, sizeof bits);
    }
}

/* A result has room for every combination, so memory would outgrow the input. */
static bool check_filled(const Table *layout, size_t combinations, Error *err) {
    enum { ALWAYS_ALLOWED = 100000, MOST_CELLS_A_COMBINATION = 100 };
    size_t cells = table_block_size(layout);
    return cells <= size_max(ALWAYS_ALLOWED, MOST_CELLS_A_COMBINATION * combinations) ||
           FAIL(err, "only %zu of the %zu combinations of %s occur; give --across fewer columns",
                combinations, cells, table_axis_names(layout, table_all_axes(layout)));
}

uint32_t *parts_grid_of_values(const Groups *across, const Table *table, const Inference *inference,
                               CellGrid *grid, Error *err) {
    size_t count = groups_count(across);
    OWNED size_t *indices = NEW(size_t, count);
    for (size_t key = 0; key < across->column_count; key++) {
        const Column *column = &table->columns[across->columns[key]];
        if (count == 0) {
            table_add_column(&grid->layout, column->name, column->unit);
        } else {
            add_axis_of_values(across, key, column, &grid->layout, indices);
        }
    }
    if (!table_check_axes(&grid->layout, err) || !check_filled(&grid->layout, count, err)) {
        return NULL;
    }
    cell_grid_arrange(grid, inference);
    OWNED uint32_t *cell_at = NEW(uint32_t, grid->cell_count);
    for (size_t cell = 0; cell < grid->cell_count; cell++) {
        cell_at[grid->indices[cell]] = (uint32_t)cell;
    }
    uint32_t *cells = NEW(uint32_t, count);
    for (size_t group = 0; group < count; group++) {
        cells[group] = cell_at[indices[group]];
    }
    return cells;
}
