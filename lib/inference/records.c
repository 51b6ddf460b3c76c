#include "inference/records.h"

#include "base/memory.h"
#include "cli/report.h"

/* Blocks are read back only once a test, so the file's cache serves as well as fresh memory. */
enum { MOST_HELD_BYTES = 48 << 20 };

/* A column that runs along an axis has only one value in each cell, so it does not count. */
static size_t find_optional(const Table *table, const char *name) {
    size_t column;
    return table_means(table, name, &column) && !table->columns[column].along ? column : NO_COLUMN;
}

static bool find_order(Collection *collection, const Table *table, bool in_sequence, Error *err) {
    const Inference *inference = collection->inference;
    collection->session_column = find_optional(table, inference->session);
    collection->trial_column = in_sequence ? find_optional(table, "trial") : NO_COLUMN;
    size_t column;
    return !inference->session_given || strcmp(inference->session, "none") == 0 ||
           table_find(table, inference->session, &column, err);
}

/* The columns that are tested may have runs of their own, as a sorted dose has. */
static void watch_for_repeats(Collection *collection, const Table *table, const ColumnUses *uses) {
    OWNED bool *is_tested = NEW(bool, table->column_count);
    size_t between;
    if (uses->between && table_means(table, uses->between, &between)) {
        is_tested[between] = true;
    }
    for (size_t i = 0; i < uses->kept->count; i++) {
        is_tested[collection->kept[i].column] = true;
    }
    for (size_t column = 0; column < table->column_count; column++) {
        if (!is_tested[column]) {
            repeats_watch(&collection->repeats, column);
        }
    }
    collection->x_place = uses->x > 0 ? PLACE_FIRST_KEPT + uses->x : PLACE_LEVEL;
}

bool collection_init(Collection *collection, const Table *table, const ColumnUses *uses,
                     size_t label_count, const Inference *inference, Error *err) {
    size_t count = uses->kept->count;
    *collection = (Collection){.inference = inference,
                               .spill.most_held = MOST_HELD_BYTES,
                               .kept = NEW(KeptColumn, count),
                               .width = PLACE_FIRST_KEPT + count};
    Parts *parts = &collection->parts;
    if (!parts_choose(parts, table, uses, inference, err) ||
        !find_order(collection, table, uses->in_sequence, err)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        KeptColumn *kept = &collection->kept[i];
        if (!table_find(table, uses->kept->items[i], &kept->column, err)) {
            return false;
        }
        kept->name = table->columns[kept->column].name;
        kept->is_block = parts->blocks && table->columns[kept->column].along;
        kept->takes_labels = i >= count - label_count && !kept->is_block;
    }
    if (parts->blocks) {
        collection->sources = parts_grid_of_axes(parts, table, inference, &collection->grid);
        collection->scratch = NEW(float, table_block_size(table) + collection->grid.cell_count);
    } else if (!collection_makes_axes(collection)) {
        cell_grid_arrange(&collection->grid, inference);
    }
    if (inference_takes_rows(inference) && table->axis_count == 0) {
        watch_for_repeats(collection, table, uses);
    }
    if (parts->expands) {
        table_add_columns_of(&collection->long_rows, table);
    }
    return groups_init(&collection->groups, table, &parts->by, err) &&
           groups_init(&collection->units, table, &inference->unit, err) &&
           groups_init(&collection->across, table, &parts->across, err);
}

void collection_free(Collection *collection) {
    for (size_t group = 0; group < collection->group_count; group++) {
        free(collection->records[group].cells);
    }
    free(collection->records);
    free(collection->kept);
    free(collection->sources);
    free(collection->cells);
    free(collection->unit_numbers);
    free(collection->scratch);
    parts_free(&collection->parts);
    cell_grid_free(&collection->grid);
    groups_free(&collection->groups);
    groups_free(&collection->units);
    groups_free(&collection->across);
    dictionary_free(&collection->group_units);
    repeats_free(&collection->repeats);
    spill_free(&collection->spill);
    table_free(&collection->long_rows);
    *collection = (Collection){0};
}

static bool check_and_step(Collection *collection, const Table *rows, RowsStep step, void *context,
                           Error *err) {
    for (size_t place = PLACE_FIRST_KEPT; place < collection->width; place++) {
        const KeptColumn *kept = collection_kept(collection, place);
        if (!kept->takes_labels && !table_check_numbers(rows, kept->column, err)) {
            return false;
        }
    }
    return step(context, rows, err) && groups_check_count(&collection->groups, err) &&
           groups_check_count(&collection->across, err);
}

bool collection_read(Collection *collection, const Table *table, RowsStep step, void *context,
                     Error *err) {
    if (!collection->parts.expands) {
        return check_and_step(collection, table, step, context, err);
    }
    size_t position = 0;
    while (table_expand_next(table, &position, &collection->long_rows)) {
        if (!check_and_step(collection, &collection->long_rows, step, context, err)) {
            return false;
        }
        table_drop_rows(&collection->long_rows, collection->long_rows.row_count);
    }
    return true;
}

static double unit_of_row(Collection *collection, size_t group, const Table *table, size_t row) {
    Groups *units = &collection->units;
    if (units->column_count == 0) {
        return 0;
    }
    for (size_t i = 0; i < units->column_count; i++) {
        if (cell_is_missing(table->columns[units->columns[i]].cells[row])) {
            collection->rows_without_unit++;
            return NO_UNIT;
        }
    }
    const size_t pair[] = {group, groups_of_row(units, table, row)};
    size_t known = collection->group_units.count;
    size_t number = dictionary_add(&collection->group_units, pair, sizeof pair);
    if (number == known) {
        RESERVE(collection->unit_numbers, collection->unit_capacity, known + 1);
        collection->unit_numbers[number] = collection->records[group].unit_count++;
    }
    return (double)collection->unit_numbers[number];
}

static bool keep_block(Collection *collection, const Table *table, size_t column, size_t row,
                       Error *err) {
    size_t count = collection->grid.cell_count;
    float *ordered = collection->scratch;
    const float *block = table_block(table, column, row, ordered + count);
    for (size_t cell = 0; cell < count; cell++) {
        ordered[cell] = block[collection->sources[cell]];
    }
    return spill_add(&collection->spill, ordered, count * sizeof *ordered, err);
}

static Cell cell_if_any(const Table *table, size_t column, size_t row) {
    return column == NO_COLUMN ? 0 : table->columns[column].cells[row];
}

bool collection_add(Collection *collection, const Table *rows, size_t row, size_t level,
                    size_t *group, Error *err) {
    size_t number = groups_of_row(&collection->groups, rows, row);
    if (number == collection->group_count) {
        RESERVE(collection->records, collection->capacity, ++collection->group_count);
        collection->records[number] = (Records){0};
    }
    if (group) {
        *group = number;
    }
    Records *records = &collection->records[number];
    RESERVE(records->cells, records->capacity, (records->count + 1) * collection->width);
    Cell *record = records->cells + records->count++ * collection->width;
    record[PLACE_UNIT] = unit_of_row(collection, number, rows, row);
    record[PLACE_ACROSS] = collection_makes_axes(collection)
                               ? (double)groups_of_row(&collection->across, rows, row)
                               : 0;
    record[PLACE_SESSION] = cell_if_any(rows, collection->session_column, row);
    record[PLACE_TRIAL] = cell_if_any(rows, collection->trial_column, row);
    record[PLACE_LEVEL] = (double)level;
    for (size_t place = PLACE_FIRST_KEPT; place < collection->width; place++) {
        const KeptColumn *kept = collection_kept(collection, place);
        record[place] = kept->is_block ? (double)collection->spill.size
                                       : rows->columns[kept->column].cells[row];
        if (kept->is_block && !keep_block(collection, rows, kept->column, row, err)) {
            return false;
        }
    }
    if (collection->repeats.column_count > 0) {
        const size_t sample[] = {number, (size_t)record[PLACE_ACROSS]};
        repeats_add(&collection->repeats, rows, row, sample, record[collection->x_place]);
    }
    return true;
}

bool collection_check(const Collection *collection, const Table *table, Error *err) {
    if (collection->rows_without_unit > 0) {
        WARN("%zu rows have no %s, and are left out of p", collection->rows_without_unit,
             names_join(&collection->inference->unit));
    }
    return repeats_check(&collection->repeats, table, err);
}

bool collection_makes_axes(const Collection *collection) {
    return collection->parts.across.count > 0;
}

bool collection_complete(Collection *collection, const Table *table, Error *err) {
    collection->cells = parts_grid_of_values(&collection->across, table, collection->inference,
                                             &collection->grid, err);
    return collection->cells != NULL;
}
