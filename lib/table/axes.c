#include "table/axes.h"

#include "base/limits.h"
#include "base/memory.h"
#include "base/scalar.h"
#include "base/simd.h"
#include "table/cells.h"

enum { PIECE_CELLS = 1 << 15, RUN_CELLS = 1024 };

AxisSet table_declare_axis(Table *table, const Axis *model) {
    RESIZE(table->axes, table->axis_count + 1);
    table->axes[table->axis_count] =
        (Axis){intern(model->name), intern(model->unit ? model->unit : ""), model->size,
               cells_copy(model->values, model->size)};
    return 1U << table->axis_count++;
}

size_t table_show_axis(Table *table, size_t axis) {
    Column model = {.name = table->axes[axis].name,
                    .unit = table->axes[axis].unit,
                    .storage = STORED_AXIS,
                    .along = 1U << axis,
                    .is_axis = true};
    return table_add_column_like(table, &model);
}

AxisSet table_add_axis(Table *table, const char *name, const char *unit, const Cell *values,
                       size_t size) {
    OWNED Cell *copy = cells_copy(values, size);
    AxisSet bit = table_declare_axis(table, &(Axis){name, unit, size, copy});
    table_show_axis(table, table->axis_count - 1);
    return bit;
}

static Column describe(const char *name, const char *unit, Storage storage, AxisSet along) {
    return (Column){.name = intern(name),
                    .unit = intern(unit ? unit : ""),
                    .storage = along ? storage : STORED_CELLS,
                    .along = along};
}

size_t table_add_floats(Table *table, const char *name, const char *unit, AxisSet along) {
    Column model = describe(name, unit, STORED_FLOATS, along);
    return table_add_column_like(table, &model);
}

size_t table_add_cells(Table *table, const char *name, const char *unit, AxisSet along) {
    Column model = describe(name, unit, STORED_CELLS, along);
    return table_add_column_like(table, &model);
}

size_t table_add_codes(Table *table, const char *name, const Cell *levels, size_t level_count,
                       AxisSet along) {
    Column model = describe(name, "", STORED_CODES, along);
    OWNED Cell *copy = along ? cells_copy(levels, level_count) : NULL;
    model.levels = copy;
    model.level_count = along ? level_count : 0;
    return table_add_column_like(table, &model);
}

void table_add_layout_of(Table *table, const Table *model) {
    for (size_t a = 0; a < model->axis_count; a++) {
        table_declare_axis(table, &model->axes[a]);
    }
    for (size_t c = 0; c < model->column_count; c++) {
        table_add_column_like(table, &model->columns[c]);
    }
}

bool table_check_axes(const Table *table, Error *err) {
    double cells = 1;
    for (size_t a = 0; a < table->axis_count; a++) {
        const Axis *axis = &table->axes[a];
        if (axis->size == 0 || axis->size > MAX_AXIS_SIZE) {
            return FAIL(err, "axis '%s' has %zu values, and must have from 1 to %d", axis->name,
                        axis->size, MAX_AXIS_SIZE);
        }
        cells *= (double)axis->size;
    }
    if (table->axis_count > MAX_AXES) {
        return FAIL(err, "the table has over the limit of %d axes", MAX_AXES);
    }
    return cells <= MAX_BLOCK_CELLS ||
           FAIL(err, "%s make %.0f cells a trial, over the limit of %d; ask for fewer",
                table_axis_names(table, table_all_axes(table)), cells, MAX_BLOCK_CELLS);
}

size_t table_block_bytes(const Table *table) {
    size_t bytes = table->axis_count > 0 ? table_block_size(table) : 0;
    for (size_t c = 0; c < table->column_count; c++) {
        bytes += table_row_bytes(table, &table->columns[c]);
    }
    return bytes;
}

bool axis_ascends(const Axis *axis) {
    size_t i = 1;
    while (i < axis->size && axis->values[i - 1] < axis->values[i]) {
        i++;
    }
    return i == axis->size && cell_is_number(axis->values[0]);
}

const char *table_axis_names(const Table *table, AxisSet axes) {
    OWNED_BY(names_free) Names names = {0};
    for (size_t a = 0; a < table->axis_count; a++) {
        if (axes >> a & 1) {
            names_add(&names, table->axes[a].name);
        }
    }
    return names_join(&names);
}

size_t table_project(const Table *table, AxisSet over, size_t index, AxisSet along) {
    size_t projected = 0;
    size_t stride = 1;
    for (size_t a = table->axis_count; a-- > 0;) {
        size_t size = over >> a & 1 ? table->axes[a].size : 1;
        if (along >> a & 1) {
            projected += index % size * stride;
            stride *= size;
        }
        index /= size;
    }
    return projected;
}

/* Any NaN becomes missing, since one from a file could widen to the bits of a label. */
VECTORISED static void widen(const float *floats, size_t count, Cell *cells) {
    for (size_t i = 0; i + DOUBLE_LANES <= count; i += DOUBLE_LANES) {
        for (size_t k = i; k < i + DOUBLE_LANES; k++) {
            cells[k] = cell_of_number(floats[k]);
        }
    }
    for (size_t i = count - count % DOUBLE_LANES; i < count; i++) {
        cells[i] = cell_of_number(floats[i]);
    }
}

/* `count` of a column's stored values, from the one at `index` in a row. */
static void read_stored(const Table *table, const Column *column, size_t row, size_t index,
                        size_t count, Cell *cells) {
    size_t first = row * table_width(table, column->along) + index;
    switch (column->storage) {
    case STORED_CELLS:
        memcpy(cells, column->cells + first, count * sizeof *cells);
        break;
    case STORED_FLOATS:
        widen(column->floats + first, count, cells);
        break;
    case STORED_CODES:
        for (size_t i = 0; i < count; i++) {
            cells[i] = column->levels[column->codes[first + i]];
        }
        break;
    case STORED_AXIS:
        memcpy(cells, table->axes[column_axis(column)].values + index, count * sizeof *cells);
        break;
    }
}

/* The last axes of `over` that are all among `along`, or all not. Over them, a column's values
 * either lie side by side or repeat. */
static AxisSet run_axes(const Table *table, AxisSet over, AxisSet along) {
    AxisSet run = 0;
    for (size_t a = table->axis_count; a-- > 0;) {
        AxisSet bit = over & 1U << a;
        if (bit && run && !(along & bit) != !(along & run)) {
            break;
        }
        run |= bit;
    }
    return run;
}

void table_read(const Table *table, size_t column, AxisSet over, size_t first, size_t count,
                Cell *cells) {
    const Column *source = &table->columns[column];
    if (source->along == over && source->storage != STORED_AXIS) {
        read_stored(table, source, 0, first, count, cells);
        return;
    }
    size_t width = table_width(table, over);
    AxisSet run = run_axes(table, over, source->along);
    size_t run_size = table_width(table, run);
    for (size_t done = 0, size; done < count; done += size) {
        size_t position = first + done;
        size_t index = table_project(table, over, position % width, source->along);
        size = size_min(count - done, run_size - position % run_size);
        bool repeats = !(run & source->along);
        read_stored(table, source, position / width, index, repeats ? 1 : size, cells + done);
        if (repeats) {
            cells_fill(cells + done, size, cells[done]);
        }
    }
}

void table_read_columns(const Table *table, const size_t *columns, AxisSet over, size_t first,
                        size_t count, Table *chosen) {
    table_drop_rows(chosen, chosen->row_count);
    table_extend(chosen, count, chosen->column_count);
    for (size_t c = 0; c < chosen->column_count; c++) {
        table_read(table, columns[c], over, first, count, chosen->columns[c].cells);
        column_inherit_spellings(&chosen->columns[c], &table->columns[columns[c]]);
    }
}

static bool may_have_label(const Table *table, const Column *column) {
    size_t width = table_width(table, column->along);
    switch (column->storage) {
    case STORED_CELLS:
        return cells_have_label(column->cells, table->row_count * width);
    case STORED_CODES:
        return cells_have_label(column->levels, column->level_count);
    case STORED_AXIS:
        return cells_have_label(table->axes[column_axis(column)].values, width);
    default:
        return false;
    }
}

bool table_check_numbers(const Table *table, size_t column, Error *err) {
    size_t size = table_block_size(table);
    size_t total = may_have_label(table, &table->columns[column]) ? table->row_count * size : 0;
    for (size_t first = 0; first < total; first += RUN_CELLS) {
        Cell cells[RUN_CELLS];
        size_t count = size_min(total - first, RUN_CELLS);
        table_read(table, column, table_all_axes(table), first, count, cells);
        for (size_t i = 0; i < count; i++) {
            if (cell_is_label(cells[i]) && !(table->absent && table->absent[first + i])) {
                size_t block = table_row_number(table, (first + i) / size) - 1;
                return FAIL(err, "column '%s', row %zu: '%.80s' is not a number",
                            table->columns[column].name, block * size + (first + i) % size + 1,
                            cell_name(cells[i]));
            }
        }
    }
    return true;
}

const float *table_block(const Table *table, size_t column, size_t row, float *scratch) {
    const Column *source = &table->columns[column];
    size_t size = table_block_size(table);
    const uint8_t *absent = table->absent ? table->absent + row * size : NULL;
    if (source->storage == STORED_FLOATS && source->along == table_all_axes(table) && !absent) {
        return source->floats + row * size;
    }
    for (size_t first = 0; first < size; first += RUN_CELLS) {
        Cell cells[RUN_CELLS];
        size_t count = size_min(size - first, RUN_CELLS);
        table_read(table, column, table_all_axes(table), row * size + first, count, cells);
        for (size_t i = 0; i < count; i++) {
            scratch[first + i] = absent && absent[first + i] ? NAN : (float)cells[i];
        }
    }
    return scratch;
}

static void mark_absent(Table *table, size_t row, AxisSet over, const bool *flags) {
    uint8_t *absent = table_absent(table, row);
    AxisSet all = table_all_axes(table);
    AxisSet run = run_axes(table, all, over);
    size_t run_size = table_width(table, run);
    size_t step = (run & over) != 0;
    for (size_t first = 0, size = table_block_size(table); first < size; first += run_size) {
        const bool *kept = flags + table_project(table, all, first, over);
        for (size_t i = 0; i < run_size; i++) {
            absent[first + i] |= !kept[i * step];
        }
    }
}

void table_keep_cells(Table *table, AxisSet over, const bool *flags) {
    size_t width = table_width(table, over);
    OWNED bool *any = over ? NEW(bool, table->row_count) : NULL;
    for (size_t row = 0; any && row < table->row_count; row++) {
        any[row] = memchr(flags + row * width, true, width) != NULL;
        if (any[row] && memchr(flags + row * width, false, width)) {
            mark_absent(table, row, over, flags + row * width);
        }
    }
    table_keep(table, any ? any : flags);
}

static size_t count_present(const Table *table, size_t first, size_t count) {
    size_t present = count;
    for (size_t i = 0; table->absent && i < count; i++) {
        present -= table->absent[first + i] != 0;
    }
    return present;
}

size_t table_long_rows(const Table *table) {
    return count_present(table, 0, table->row_count * table_block_size(table));
}

void table_expand(const Table *table, size_t first, size_t count, Table *rows) {
    size_t present = count_present(table, first, count);
    size_t row = table_extend(rows, present, table->column_count);
    OWNED Cell *all = present < count ? NEW(Cell, count) : NULL;
    for (size_t c = 0; present > 0 && c < table->column_count; c++) {
        Cell *cells = rows->columns[c].cells + row;
        column_inherit_spellings(&rows->columns[c], &table->columns[c]);
        table_read(table, c, table_all_axes(table), first, count, all ? all : cells);
        for (size_t i = 0; all && i < count; i++) {
            if (!table->absent[first + i]) {
                *cells++ = all[i];
            }
        }
    }
}

bool table_expand_all(const Table *table, Table *rows, Error *err) {
    size_t count = table->row_count * table_block_size(table);
    if (count * rows->column_count > MAX_EXPANDED_CELLS) {
        return FAIL(err,
                    "blocks of %zu cells are too large to take as rows; pick some of %s with "
                    "derive --where",
                    table_block_size(table), table_axis_names(table, table_all_axes(table)));
    }
    table_expand(table, 0, count, rows);
    return true;
}

bool table_expand_next(const Table *table, size_t *position, Table *rows) {
    size_t total = table->row_count * table_block_size(table);
    size_t piece = size_max(PIECE_CELLS / size_max(rows->column_count, 1), 1);
    size_t before = rows->row_count;
    while (*position < total && rows->row_count == before) {
        size_t count = size_min(total - *position, piece);
        table_expand(table, *position, count, rows);
        *position += count;
    }
    return rows->row_count > before;
}
