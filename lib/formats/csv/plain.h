/* The usual lines of a long table, read straight into its columns, which is several times faster
 * than by way of libcsv and records. A line is plain when it has just one field for each column,
 * any quotes are around a whole field, and nothing suggests a header, a total or a note. */
#pragma once

#include "formats/csv/splitter.h"
#include "formats/known_fields.h"
#include "formats/records/rows.h"

/* Starts as {0}, with the first two given. */
typedef struct {
    RecordRows *rows;
    Dialect dialect;
    KnownFields *known;
    DecimalMark decimal; /* under which those were read */
    uint32_t *stops;     /* where each field ends, in the stretch of text that is being read */
    size_t stop_capacity;
    Cell plain_start; /* the latest label that was found to be one */
} PlainLines;

enum { PLAIN_OVERREAD = 64 };

/* Adds rows for as long as the lines are whole and plain, and returns the bytes that they took.
 * PLAIN_OVERREAD more bytes must be readable after the text. */
size_t plain_lines_read(PlainLines *plain, const char *text, size_t size);
void plain_lines_free(PlainLines *plain);
