/* JSON, through Jansson. */
#pragma once

#include "base/error.h"

#include <jansson.h>

/* An interned JSON string, or NULL for a text that is not UTF-8. */
const char *json_quote(const char *text);

/* One document, for json_release to free. An error names the line. */
CHECKED json_t *json_parse(const void *text, size_t size, Error *err);
void json_release(json_t *const *document);

/* A member of an object. Starts as {0}, before the first. */
typedef struct {
    void *place;
    const char *key;
    const json_t *value;
} JsonMember;

/* In the order of the text. False after the last. */
bool json_next_member(json_t *object, JsonMember *member);
/* NAN for what is not a number. */
double json_as_number(const json_t *value);
/* Interned: a string itself, or anything else as JSON. */
const char *json_as_text(const json_t *value);

/* These take NULL, or a value of the wrong type, for one that has no members. */
const json_t *json_member(const json_t *object, const char *key);
size_t json_count(const json_t *object, const char *key);
/* Item `index` of the list under `key`. */
const json_t *json_item(const json_t *object, const char *key, size_t index);
/* Interned; "" when there is no such text. */
const char *json_text(const json_t *object, const char *key);
/* NAN when there is no such number. */
double json_number(const json_t *object, const char *key);
