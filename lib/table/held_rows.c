/* A row's record is its number for messages, each column's bytes, and any flags of absence. */
#include "table/held_rows.h"

#include "base/memory.h"
#include "base/scalar.h"
#include "table/axes.h"

enum { BATCH_BYTES = 256 << 10 };

/* With a constant size, the usual case compiles to a plain move. */
static inline void copy(void *to, const void *from, size_t size) {
    if (size == sizeof(Cell)) {
        memcpy(to, from, sizeof(Cell));
    } else {
        memcpy(to, from, size);
    }
}

/* Puts one field in each record, and returns the place of the next field. */
static char *put_field(char *field, size_t record_size, const uint8_t *values, size_t size,
                       size_t count) {
    for (size_t row = 0; row < count; row++) {
        copy(field + row * record_size, values + row * size, size);
    }
    return field + size;
}

bool held_rows_add(HeldRows *held, const Table *table, Error *err) {
    size_t count = table->row_count;
    size_t flags = table->axis_count > 0 ? table_block_size(table) : 0;
    size_t size = sizeof(size_t) + table_block_bytes(table) - (table->absent ? 0 : flags);
    held->column_count = table->column_count;
    if (count == 0) {
        return true;
    }
    char *records = buffer_room(&held->record, count * size);
    RESERVE(held->ends, held->capacity, held->count + count);
    for (size_t row = 0; row < count; row++) {
        size_t number = table_row_number(table, row) - 1;
        memcpy(records + row * size, &number, sizeof number);
        held->ends[held->count++] = held->spill.size + (row + 1) * size;
    }
    char *field = records + sizeof(size_t);
    for (const Column *column = table->columns; column < table->columns + table->column_count;
         column++) {
        field = put_field(field, size, column->codes, table_row_bytes(table, column), count);
    }
    if (table->absent) {
        put_field(field, size, table->absent, flags, count);
    }
    return spill_add(&held->spill, records, count * size, err);
}

static uint64_t start_of(const HeldRows *held, size_t index) {
    return index > 0 ? held->ends[index - 1] : 0;
}

/* Points at each row's record. Those that follow one another in the spill are read at once. */
static bool find_records(HeldRows *held, const size_t *rows, size_t count, const char **records,
                         size_t most_bytes, Error *err) {
    char *scratch = buffer_room(&held->record, count * most_bytes);
    for (size_t first = 0, end = 1; first < count; first = end++) {
        while (end < count && rows[end] == rows[end - 1] + 1) {
            end++;
        }
        uint64_t start = start_of(held, rows[first]);
        const char *run =
            spill_read(&held->spill, start, (size_t)(held->ends[rows[end - 1]] - start),
                       scratch + first * most_bytes, err);
        if (!run) {
            return false;
        }
        for (size_t i = first; i < end; i++) {
            records[i] = run + (start_of(held, rows[i]) - start);
        }
    }
    return true;
}

static void take_field(const char *const *records, size_t offset, uint8_t *values, size_t size,
                       size_t count) {
    for (size_t row = 0; row < count; row++) {
        copy(values + row * size, records[row] + offset, size);
    }
}

bool held_rows_next(HeldRows *held, const size_t *order, size_t *taken, Table *table, Error *err) {
    size_t most_bytes = sizeof(size_t) + table_block_bytes(table);
    size_t count = size_min(held->count - *taken, size_max(BATCH_BYTES / most_bytes, 1));
    OWNED size_t *rows = NEW(size_t, count);
    OWNED const char **records = NEW(const char *, count);
    for (size_t row = 0; row < count; row++, ++*taken) {
        rows[row] = order ? order[*taken] : *taken;
    }
    if (!find_records(held, rows, count, records, most_bytes, err)) {
        return false;
    }
    table_drop_rows(table, table->row_count);
    table_extend(table, count, held->column_count);
    table->kept = NEW(size_t, table->capacity);
    take_field(records, 0, (uint8_t *)table->kept, sizeof(size_t), count);
    size_t offset = sizeof(size_t);
    for (size_t c = 0; c < held->column_count; c++) {
        size_t size = table_row_bytes(table, &table->columns[c]);
        take_field(records, offset, table->columns[c].codes, size, count);
        offset += size;
    }
    for (size_t row = 0; row < count; row++) {
        if (held->ends[rows[row]] - start_of(held, rows[row]) > offset) {
            memcpy(table_absent(table, row), records[row] + offset, table_block_size(table));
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
