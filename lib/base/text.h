/* Names: texts that are stored once and live as long as the process, so that nothing owns them
 * and equal names are equal pointers. Main thread only. */
#pragma once

#include "base/dictionary.h"
#include "base/error.h"

#include <stddef.h>

const char *intern(const char *text);
const char *intern_bytes(const char *text, size_t size);
const char *intern_format(const char *format, ...) PRINTF_LIKE(1);

/* The same store by number, for table cells. intern_text is NULL for a number never given out. */
size_t intern_number(const char *text, size_t size);
const char *intern_text(size_t number);

/* A list of interned names. Starts as {0}. */
typedef struct {
    size_t count;
    size_t capacity;
    const char **items;
} Names;

void names_add(Names *names, const char *name);
void names_add_all(Names *names, const Names *more);
/* `index` may be NULL. */
bool names_find(const Names *names, const char *name, size_t *index);
/* The same, or failing that the one name that differs only in letter case. */
bool names_find_loosely(const Names *names, const char *name, size_t *index);
/* Adds the parts of `text` between separators, without the spaces around them. */
void names_split(Names *names, const char *text, char separator);
/* "a, b, c" for a message, ending in "..." when long; "none" when empty. */
const char *names_join(const Names *names);
void names_free(Names *names);

/* `name`, or name_2, name_3... when that is taken. The result is interned, and now taken. */
const char *name_unique(Dictionary *taken, const char *name);
/* Whether `name` is one of the lower-case `words`, in any case. The list ends with NULL. */
bool name_among(const char *name, const char *const *words);

/* Puts ? for each control character, so that users' text cannot break a line or steer a terminal.
 */
void text_disarm(char *text);
