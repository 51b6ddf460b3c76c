#include "formats/records/record.h"

#include "base/limits.h"
#include "base/memory.h"

bool record_add_field(Record *record, const char *text, size_t size, Error *err) {
    const size_t start = record->count > 0 ? record->starts[record->count] : 0;
    if (record->count == MAX_COLUMNS || size > MAX_LABEL_BYTES || start > MAX_FRAME_BYTES / 2) {
        return FAIL(err,
                    "line %zu is too long: the limits are %d fields, %d MiB a field and %d MiB a "
                    "row",
                    record->line, MAX_COLUMNS, MAX_LABEL_BYTES >> 20, MAX_FRAME_BYTES >> 21);
    }
    if (record->count + 2 > record->field_capacity || start + size >= record->text_capacity) {
        RESERVE(record->starts, record->field_capacity, record->count + 2);
        RESERVE(record->text, record->text_capacity, start + size + 1);
    }
    size_t end = start;
    for (size_t i = 0; i < size; i++) {
        /* Fixed-width exports pad with NULs. */
        if (text[i] != '\0' && (text[i] != ' ' || end > start)) {
            record->text[end++] = text[i];
        }
    }
    while (end > start && record->text[end - 1] == ' ') {
        end--;
    }
    record->text[end] = '\0';
    record->filled += end > start;
    record->starts[record->count] = start;
    record->starts[++record->count] = end + 1;
    return true;
}

void record_clear(Record *record, size_t line) {
    record->count = record->filled = 0;
    record->line = line;
}

void record_free(Record *record) {
    free(record->starts);
    free(record->text);
}

Cell record_cell(const Record *record, size_t field, DecimalMark decimal) {
    return locale_number_cell(record_field(record, field), record_field_size(record, field),
                              decimal);
}

size_t record_count_numbers(const Record *record, DecimalMark decimal) {
    size_t count = 0;
    for (size_t i = 0; i < record->count; i++) {
        count += cell_is_number(record_cell(record, i, decimal));
    }
    return count;
}

static Record copy_of(const Record *record) {
    Record copy = *record;
    copy.field_capacity = record->count + 1;
    copy.text_capacity = record->starts[record->count];
    copy.starts = NEW(size_t, copy.field_capacity);
    copy.text = NEW(char, copy.text_capacity);
    memcpy(copy.starts, record->starts, copy.field_capacity * sizeof *copy.starts);
    memcpy(copy.text, record->text, copy.text_capacity);
    return copy;
}

bool record_sample_add(void *sample, const Record *record, Error *err) {
    (void)err;
    RecordSample *self = sample;
    if (record->filled > 0) {
        self->records[self->count++] = copy_of(record);
    }
    return self->count < SAMPLED_RECORDS;
}

void record_sample_free(RecordSample *sample) {
    for (size_t i = 0; i < sample->count; i++) {
        record_free(&sample->records[i]);
    }
    sample->count = 0;
}
