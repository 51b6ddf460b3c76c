/* JSON, through Jansson, which is loaded on first use. */
#pragma once

#include "base/error.h"

#include <jansson.h>

/* One document, for json_release to free. An error names the line. */
CHECKED json_t *json_parse(const void *text, size_t size, Error *err);
void json_release(json_t *const *document);

/* These take NULL, or a value of the wrong type, for one that has no members. */
size_t json_count(const json_t *object, const char *key);
/* Item `index` of the list under `key`. */
const json_t *json_item(const json_t *object, const char *key, size_t index);
/* Interned; "" when there is no such text. */
const char *json_text(const json_t *object, const char *key);
/* NAN when there is no such number. */
double json_number(const json_t *object, const char *key);
