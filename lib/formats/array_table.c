#include "formats/array_table.h"

#include "base/limits.h"
#include "base/memory.h"

static bool declare_axes(Table *table, const StoredArray *arrays, size_t count, Error *err) {
    for (size_t i = 0; i < count && table->axis_count < MAX_AXES;) {
        const StoredArray *array = &arrays[i++];
        if (array->kind == ARRAY_AXIS && array->along == 1U << table->axis_count) {
            OWNED Cell *values = cells_copy(array->list, array->count);
            table_declare_axis(table, &(Axis){array->name, array->unit, array->count, values});
            i = 0;
        }
    }
    return table_check_axes(table, err);
}

static size_t add_column(Table *table, const StoredArray *array, const StoredArray *levels) {
    switch (array->kind) {
    case ARRAY_AXIS:
        return table_show_axis(table, (size_t)__builtin_ctz(array->along));
    case ARRAY_CODES:
        return levels != NULL
                   ? table_add_codes(table, array->name, levels->list, levels->count, array->along)
                   : SIZE_MAX;
    case ARRAY_FLOATS:
        return table_add_floats(table, array->name, array->unit, array->along);
    case ARRAY_CELLS:
        return table_add_cells(table, array->name, array->unit, array->along);
    default:
        return SIZE_MAX;
    }
}

static bool fits(const Table *table, const StoredArray *array, const StoredArray *levels) {
    if (array->kind == ARRAY_LEVELS) {
        return true;
    }
    const AxisSet all = table_all_axes(table);
    if ((array->along & ~all) != 0 || array->count != table_width(table, array->along) ||
        table_has_exactly(table, array->name, NULL)) {
        return false;
    }
    if (array->kind == ARRAY_CODES) {
        return levels != NULL
                   ? array->along != 0 && levels->count > 0 && levels->count <= UINT8_MAX + 1
                   : array->along == all;
    }
    return array->kind != ARRAY_AXIS || __builtin_popcount(array->along) == 1;
}

bool array_table_declare(Table *table, StoredArray *arrays, size_t count, Error *err) {
    if (!declare_axes(table, arrays, count, err)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        const StoredArray *levels =
            i + 1 < count && arrays[i + 1].kind == ARRAY_LEVELS ? &arrays[i + 1] : NULL;
        if (table->axis_count == 0 || table->column_count == MAX_COLUMNS ||
            !fits(table, &arrays[i], levels)) {
            return FAIL(err, "'%s' does not fit the axes of its table", arrays[i].name);
        }
        arrays[i].column = add_column(table, &arrays[i], levels);
    }
    return table_block_bytes(table) <= MAX_BLOCK_BYTES ||
           FAIL(err, "a row is over the limit of %d MiB", MAX_BLOCK_BYTES >> 20);
}

bool array_table_fill(Table *table, const StoredArray *array, const Cell *values, Error *err) {
    const size_t count = table->row_count * array->count;
    if (array->column == SIZE_MAX) {
        uint8_t *absent = count > 0 ? table_absent(table, 0) : NULL;
        for (size_t i = 0; i < count; i++) {
            absent[i] = values[i] != 0;
        }
        return true;
    }
    const Column *column = &table->columns[array->column];
    for (size_t i = 0; column->storage == STORED_CODES && i < count; i++) {
        if (!(values[i] >= 0 && values[i] < (double)column->level_count)) {
            return FAIL(err, "'%s' has a code that is not among its levels", array->name);
        }
        column->codes[i] = (uint8_t)values[i];
    }
    for (size_t i = 0; column->storage == STORED_FLOATS && i < count; i++) {
        column->floats[i] = (float)values[i];
    }
    for (size_t i = 0; column->storage == STORED_CELLS && i < count; i++) {
        column->cells[i] = values[i];
    }
    return true;
}
