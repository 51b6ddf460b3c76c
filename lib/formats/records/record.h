/* A row of a text table or a worksheet, as fields of text. */
#pragma once

#include "base/error.h"
#include "formats/locale_numbers.h"

/* Starts as {0}. */
typedef struct {
    size_t line;    /* where it starts, from 1 */
    size_t count;   /* of fields; 0 for an empty line */
    size_t filled;  /* how many are not empty */
    size_t *starts; /* of each field in `text`, and of what would follow the last */
    char *text;     /* the fields, each without the spaces around it, and ended by a NUL */
    size_t field_capacity;
    size_t text_capacity;
} Record;

/* Is called with each record, which it borrows. */
typedef bool RecordTaker(void *context, const Record *record, Error *err);

/* Fails past the limits on a row. */
CHECKED bool record_add_field(Record *record, const char *text, size_t size, Error *err);
void record_clear(Record *record, size_t line);
void record_free(Record *record);

/* "" past the last field. */
static inline const char *record_field(const Record *record, size_t field) {
    return field < record->count ? record->text + record->starts[field] : "";
}

static inline size_t record_field_size(const Record *record, size_t field) {
    return field < record->count ? record->starts[field + 1] - record->starts[field] - 1 : 0;
}

Cell record_cell(const Record *record, size_t field, DecimalMark decimal);
size_t record_count_numbers(const Record *record, DecimalMark decimal);

enum { SAMPLED_RECORDS = 256 };

/* The first records that are not blank, by which a table's layout is judged. Starts as {0}. */
typedef struct {
    size_t count;
    Record records[SAMPLED_RECORDS];
} RecordSample;

/* A RecordTaker, which is false once the sample is full, and then sets no error. */
bool record_sample_add(void *sample, const Record *record, Error *err);
/* Leaves it empty. */
void record_sample_free(RecordSample *sample);
