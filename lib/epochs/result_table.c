#include "epochs/result_table.h"

#include "base/memory.h"

enum { BATCH_BYTES = 1 << 19 };

void result_table_start(ResultTable *results, const Table *lead) {
    table_add_columns_of(&results->table, lead);
    results->lead_count = lead->column_count;
    for (EpochStatus status = 0; status < EPOCH_STATUS_COUNT; status++) {
        const char *name = epoch_status_name(status);
        results->levels[status] = cell_label(name);
        results->levels[EPOCH_STATUS_COUNT + status] =
            cell_label(intern_format("baseline_%s", name));
    }
    results->level_count = 2 * (size_t)EPOCH_STATUS_COUNT;
}

uint8_t result_table_add_level(ResultTable *results, const char *text) {
    Cell level = cell_label(text);
    for (size_t code = 0; code < COUNT_OF(results->levels); code++) {
        if (code == results->level_count) {
            results->levels[results->level_count++] = level;
        }
        if (cell_equal(results->levels[code], level)) {
            return (uint8_t)code;
        }
    }
    return 0;
}

bool result_table_add_axis(ResultTable *results, const char *name, const char *unit,
                           const Cell *values, size_t size, Error *err) {
    const char *full_name = stage_new_name(results->stage, &results->table, name, err);
    return full_name && table_add_axis(&results->table, full_name, unit, values, size) &&
           table_check_axes(&results->table, err);
}

bool result_table_add_lags(ResultTable *results, const EpochSettings *settings, Error *err) {
    size_t count = epoch_lag_count(settings);
    OWNED Cell *lags = NEW(Cell, count);
    for (size_t i = 0; i < count; i++) {
        lags[i] = epoch_lag(settings, i);
    }
    return !epoch_has_lags(settings) ||
           result_table_add_axis(results, "lag", "s", lags, count, err);
}

bool result_table_add_values(ResultTable *results, const char *name, const char *unit,
                             AxisSet along, Error *err) {
    const char *full_name = stage_new_name(results->stage, &results->table, name, err);
    if (full_name) {
        table_add_floats(&results->table, full_name, unit, along);
    }
    return full_name != NULL;
}

bool result_table_add_status(ResultTable *results, const char *name, Error *err) {
    Table *table = &results->table;
    const char *full_name = stage_new_name(results->stage, table, name, err);
    if (full_name) {
        results->status_column = table_add_codes(table, full_name, results->levels,
                                                 results->level_count, table_all_axes(table));
    }
    return full_name != NULL;
}

void result_table_add_row(ResultTable *results, const Table *lead, size_t row) {
    Table *table = &results->table;
    size_t added = table_extend(table, 1, table->column_count);
    for (size_t c = 0; c < results->lead_count; c++) {
        table->columns[c].cells[added] = lead->columns[c].cells[row];
    }
}

float *result_table_floats(ResultTable *results, size_t column) {
    Column *target = &results->table.columns[column];
    return target->floats +
           (results->table.row_count - 1) * table_width(&results->table, target->along);
}

void result_table_set(ResultTable *results, size_t column, const float *values, size_t stride) {
    Column *target = &results->table.columns[column];
    size_t row = results->table.row_count - 1;
    size_t width = table_width(&results->table, target->along);
    if (target->storage == STORED_CELLS) {
        target->cells[row] = cell_of_number(*values);
    } else if (stride == 1) {
        memcpy(result_table_floats(results, column), values, width * sizeof(float));
    } else {
        float *block = result_table_floats(results, column);
        for (size_t i = 0; i < width; i++) {
            block[i] = values[i * stride];
        }
    }
}

uint8_t *result_table_codes(ResultTable *results) {
    Table *table = &results->table;
    return table->axis_count == 0 ? &results->code
                                  : table->columns[results->status_column].codes +
                                        (table->row_count - 1) * table_block_size(table);
}

bool result_table_end_row(ResultTable *results, Error *err) {
    Table *table = &results->table;
    if (table->axis_count == 0) {
        table->columns[results->status_column].cells[table->row_count - 1] =
            results->levels[results->code];
    }
    return table->row_count * table_block_bytes(table) < BATCH_BYTES ||
           result_table_flush(results, err);
}

bool result_table_flush(ResultTable *results, Error *err) {
    return results->table.row_count == 0 ||
           stage_move_rows(results->stage, results->stream, &results->table, err);
}
