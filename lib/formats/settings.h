/* A header of KEY=VALUE lines, which may stand under [SECTION] lines. Starts as {0}. */
#pragma once

#include "base/dictionary.h"
#include "formats/input.h"

typedef struct {
    const char *name; /* of the file */
    Dictionary keys;  /* "section/key", or "key" outside any section, in lower case */
    size_t capacity;
    char **values; /* of each key, as the file has them */
    char *text;
} Settings;

/* Skips lines that start with a semicolon, and the free text under [Comment]. A key that comes
 * again is kept as well, under a longer name. */
CHECKED bool settings_read(Settings *settings, Input *input, Error *err);
void settings_free(Settings *settings);

/* Keys may be in any case. "" when there is no such key. */
const char *settings_text(const Settings *settings, const char *key);
/* NAN when there is no such key, or it is not a number. */
double settings_number(const Settings *settings, const char *key);
/* Fails unless the value is a number above zero. */
CHECKED bool settings_positive(const Settings *settings, const char *key, double *value,
                               Error *err);

typedef struct {
    const char *text;
    size_t size;
} TextPart;

/* Part `index` of a value, from 0, where any of `separators` stands between parts. */
TextPart value_part(const char *value, const char *separators, size_t index);
/* NAN when it is not a number. */
double text_part_number(TextPart part);
