/* What the sheets of a workbook share: their list, the table of strings, and the cells' styles. */
#pragma once

#include "base/text.h"
#include "formats/xlsx/dates.h"
#include "formats/xlsx/package.h"

typedef struct {
    const char *name; /* interned */
    const char *part; /* interned */
    bool hidden;
} Worksheet;

/* Gathers a string from the <t> elements of its runs, less those that give its pronunciation. */
typedef struct {
    Buffer text;
    bool phonetic;
} RichText;

/* Starts as {0}. */
typedef struct {
    zip_t *package;
    bool from_1904;
    size_t sheet_count;
    Worksheet *sheets; /* in the order of their tabs, without those that are charts */
    Buffer styles;     /* a NumberStyle in each byte */
    Buffer strings;    /* each ended by a NUL */
    size_t string_count;
    size_t string_capacity;
    size_t *string_starts;
} Workbook;

/* Errors do not name the file. */
CHECKED bool workbook_open(Workbook *workbook, const Input *input, Error *err);
void workbook_free(Workbook *workbook);

/* Are given each tag within the string. */
void rich_text_start(RichText *rich, const char *name);
void rich_text_end(RichText *rich, const char *name, const char *text);
/* Adds a text in which _x000D_ and the like stand for characters. */
void escaped_text_add(Buffer *buffer, const char *text);
