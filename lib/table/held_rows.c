/* A row's record is its number for messages, each column's bytes, and any flags of absence. */
#include "table/held_rows.h"

#include "base/memory.h"
#include "base/scalar.h"
#include "table/axes.h"

enum { BATCH_BYTES = 256 << 10 };

static void add_record(Buffer *records, const Table *table, size_t row) {
    size_t number = table_row_number(table, row) - 1;
    buffer_add(records, &number, sizeof number);
    for (size_t c = 0; c < table->column_count; c++) {
        size_t size = table_row_bytes(table, &table->columns[c]);
        buffer_add(records, table->columns[c].codes + row * size, size);
    }
    if (table->absent) {
        size_t size = table_block_size(table);
        buffer_add(records, table->absent + row * size, size);
    }
}

bool held_rows_add(HeldRows *held, const Table *table, Error *err) {
    held->column_count = table->column_count;
    held->record.size = 0;
    RESERVE(held->ends, held->capacity, held->count + table->row_count);
    for (size_t row = 0; row < table->row_count; row++) {
        add_record(&held->record, table, row);
        held->ends[held->count++] = held->spill.size + held->record.size;
    }
    return table->row_count == 0 ||
           spill_add(&held->spill, held->record.bytes, held->record.size, err);
}

static bool read_record(HeldRows *held, size_t index, Table *table, size_t row, Error *err) {
    uint64_t start = index > 0 ? held->ends[index - 1] : 0;
    size_t size = (size_t)(held->ends[index] - start);
    held->record.size = 0;
    const char *at = spill_read(&held->spill, start, size, buffer_room(&held->record, size), err);
    if (!at) {
        return false;
    }
    const char *end = at + size;
    memcpy(&table->kept[row], at, sizeof(size_t));
    at += sizeof(size_t);
    for (size_t c = 0; c < held->column_count; c++) {
        size_t bytes = table_row_bytes(table, &table->columns[c]);
        memcpy(table->columns[c].codes + row * bytes, at, bytes);
        at += bytes;
    }
    if (at < end) {
        memcpy(table_absent(table, row), at, (size_t)(end - at));
    }
    return true;
}

bool held_rows_next(HeldRows *held, const size_t *order, size_t *taken, Table *table, Error *err) {
    size_t most = size_max(BATCH_BYTES / size_max(table_block_bytes(table), 1), 1);
    table_drop_rows(table, table->row_count);
    table_extend(table, size_min(held->count - *taken, most), held->column_count);
    table->kept = NEW(size_t, table->capacity);
    for (size_t row = 0; row < table->row_count; row++, ++*taken) {
        if (!read_record(held, order ? order[*taken] : *taken, table, row, err)) {
            return false;
        }
    }
    return true;
}

void held_rows_free(HeldRows *held) {
    spill_free(&held->spill);
    buffer_free(&held->record);
    free(held->ends);
    *held = (HeldRows){0};
}
