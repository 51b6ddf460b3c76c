/* Splits delimited text into records, through libcsv. */
#pragma once

#include "base/error.h"

#include <csv.h>

typedef struct {
    char separator; /* a space stands for any run of spaces */
    bool quotes;    /* a quote that opens a field hides separators and line ends */
} Dialect;

typedef struct {
    size_t line;   /* where it starts, from 1 */
    size_t count;  /* of fields; 0 for an empty line */
    size_t filled; /* how many are not empty */
    bool beyond_ascii;
    size_t *starts; /* of each field in `text`, and of what would follow the last */
    char *text;     /* the fields, each without the spaces around it, and ended by a NUL */
} Record;

typedef struct {
    struct csv_parser parser;
    Dialect dialect;
    bool (*take)(void *context, const Record *record, Error *err);
    void *context;
    Record record;
    size_t field_capacity;
    size_t text_capacity;
    size_t line;
    size_t unfinished; /* bytes fed since the last field ended, roughly */
    bool after_return;
    bool failed;
    Error *err;
} Splitter;

/* `take` is called with each record, which it borrows. */
void splitter_init(Splitter *splitter, Dialect dialect,
                   bool (*take)(void *context, const Record *record, Error *err), void *context);
/* Errors name the line, and not the file. */
CHECKED bool splitter_feed(Splitter *splitter, const char *text, size_t size, Error *err);
CHECKED bool splitter_finish(Splitter *splitter, Error *err);
void splitter_free(Splitter *splitter);

/* "" past the last field. */
static inline const char *record_field(const Record *record, size_t field) {
    return field < record->count ? record->text + record->starts[field] : "";
}

static inline size_t record_field_size(const Record *record, size_t field) {
    return field < record->count ? record->starts[field + 1] - record->starts[field] - 1 : 0;
}

Record record_copy(const Record *record);
void record_free(Record *record);
