/* Splits delimited text into records, through libcsv. */
#pragma once

#include "formats/records/record.h"

#include <csv.h>

typedef struct {
    char separator; /* a space stands for any run of spaces */
    bool quotes;    /* a quote that opens a field hides separators and line ends */
} Dialect;

typedef struct {
    struct csv_parser parser;
    Dialect dialect;
    RecordTaker *take;
    void *context;
    Record record;
    size_t line;
    size_t unfinished; /* bytes fed since the last field ended, roughly */
    int ended_by;      /* what ended the last record of the latest text; 0 if none ended in it */
    bool after_return;
    bool failed;
    Error *err;
} Splitter;

void splitter_init(Splitter *splitter, Dialect dialect, RecordTaker *take, void *context);
/* Errors name the line, and not the file. */
CHECKED bool splitter_feed(Splitter *splitter, const char *text, size_t size, Error *err);
/* Between two records: counts lines that were read without it. */
void splitter_skip(Splitter *splitter, size_t lines);
CHECKED bool splitter_finish(Splitter *splitter, Error *err);
void splitter_free(Splitter *splitter);
