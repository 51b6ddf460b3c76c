/* A table with axes, in a MATLAB file as plot-export writes it. Its last variable names the
 * dimensions of the others: the axes, of which the first runs fastest, and then the rows. */
#include "base/limits.h"
#include "formats/array_table.h"
#include "formats/fields.h"
#include "formats/matlab/flatten.h"
#include "formats/matlab/level5.h"
#include "formats/recording.h"

typedef struct {
    const Variables *variables;
    size_t count; /* of those that are part of the table */
    size_t axis_count;
    size_t sizes[MAX_AXES];
    size_t rows;
    StoredArray *arrays;
} Blocks;

static void describe_lists(Blocks *blocks) {
    const Variable *items = blocks->variables->items;
    const Variable *dimensions = &items[blocks->count];
    for (size_t i = 0; i < blocks->count; i++) {
        StoredArray *array = &blocks->arrays[i];
        *array = (StoredArray){items[i].path, "", .count = variable_size(&items[i]),
                               .list = items[i].cells};
        if (i > 0 && items[i - 1].value_size == 1 &&
            items[i].path == intern_format("%s_levels", items[i - 1].path)) {
            array->kind = ARRAY_LEVELS;
        }
        for (size_t a = 0; a < blocks->axis_count; a++) {
            if (cell_name(dimensions->cells[a]) == array->name) {
                array->kind = ARRAY_AXIS;
                array->along = 1U << a;
                blocks->sizes[a] = array->count;
            }
        }
    }
}

/* A column with one value a row is a vector of doubles or texts. Where there are blocks, the rows
 * are what is left of the largest array when its axes are divided out. */
static void describe_columns(Blocks *blocks) {
    const Variable *items = blocks->variables->items;
    const Variable *largest = NULL;
    AxisSet single_axes = 0;
    for (size_t i = 0; i < blocks->count; i++) {
        const bool larger = largest == NULL || variable_size(&items[i]) > variable_size(largest);
        largest = !array_is_list(&blocks->arrays[i]) && larger ? &items[i] : largest;
    }
    blocks->rows = largest != NULL ? variable_size(largest) : 0;
    for (size_t a = 0; a < blocks->axis_count; a++) {
        blocks->rows /=
            largest != NULL && (largest->wide >> a & 1) != 0 ? size_max(blocks->sizes[a], 1) : 1;
        single_axes |= (AxisSet)(blocks->sizes[a] == 1) << a;
    }
    for (size_t i = 0; i < blocks->count && blocks->rows > 0; i++) {
        StoredArray *array = &blocks->arrays[i];
        if (array_is_list(array)) {
            continue;
        }
        const size_t size = items[i].value_size;
        array->kind = size == 1 ? ARRAY_CODES : size == sizeof(float) ? ARRAY_FLOATS : ARRAY_CELLS;
        array->count /= blocks->rows;
        const AxisSet wide =
            array->count > 1 ? items[i].wide & ((1U << blocks->axis_count) - 1) : 0;
        array->along = wide != 0 || array->kind != ARRAY_CELLS ? wide | single_axes : 0;
    }
}

/* Turns each block round, so that its last axis runs fastest. Codes count from 1 there. */
static bool fill(Table *table, const Blocks *blocks, size_t index, Error *err) {
    const StoredArray *array = &blocks->arrays[index];
    const double first = array->kind == ARRAY_CODES && array->column != SIZE_MAX;
    OWNED Cell *values = NEW(Cell, blocks->rows * array->count);
    OWNED size_t *places = NEW(size_t, array->count);
    for (size_t i = 0; i < array->count; i++) {
        for (size_t a = 0, rest = i; a < blocks->axis_count; a++) {
            const size_t size = table_width(table, array->along & 1U << a);
            places[i] = places[i] * size + rest % size;
            rest /= size;
        }
    }
    for (size_t start = 0; start < blocks->rows * array->count; start += array->count) {
        for (size_t i = 0; i < array->count; i++) {
            const Cell value = array->list[start + i];
            values[start + places[i]] = first > 0 ? value - first : value;
        }
    }
    return array_table_fill(table, array, values, err);
}

static bool make_table(Table *table, const Variables *variables, Error *err) {
    const Variable *last = variables->count > 1 ? &variables->items[variables->count - 1] : NULL;
    if (last == NULL || strncmp(last->path, "dimensions", strlen("dimensions")) != 0 ||
        variable_size(last) < 2 || variable_size(last) > MAX_AXES + 1) {
        return FAIL(err, "it does not end with its dimensions, and may be cut short");
    }
    OWNED StoredArray *arrays = NEW(StoredArray, variables->count);
    Blocks blocks = {variables, variables->count - 1, variable_size(last) - 1, .arrays = arrays};
    describe_lists(&blocks);
    describe_columns(&blocks);
    if (blocks.rows == 0) {
        return FAIL(err, "it has no rows");
    }
    if (!array_table_declare(table, arrays, blocks.count, err)) {
        return false;
    }
    table_extend(table, blocks.rows, table->column_count);
    bool ok = true;
    for (size_t i = 0; ok && i < blocks.count; i++) {
        ok = array_is_list(&arrays[i]) || fill(table, &blocks, i, err);
    }
    return ok;
}

static bool open_blocks(Reader *reader, const char *address, Error *err) {
    (void)address;
    Recording *recording = recording_init(reader);
    OWNED_BY(variables_free) Variables variables = {.any_rank = true};
    OWNED_BY(table_free) Table table = {0};
    if (!matlab_read(&variables, reader, err)) {
        return false;
    }
    if (!make_table(&table, &variables, err)) {
        return FAIL_WITHIN(err, "%s", reader->name);
    }
    recording_add_table(recording, "trials", &table);
    reader->is_results = true;
    return recording_start(recording, err);
}

static bool recognise(const unsigned char *head, size_t size, const ReadOptions *options) {
    return field_starts(head, size, MATLAB_EXPORT_WITH_AXES) && options->variables.count == 0;
}

const Format matlab_blocks_format = {
    .name = "MATLAB",
    .recognise = recognise,
    .seeks = true,
    .size = sizeof(Recording),
    .open = open_blocks,
};
