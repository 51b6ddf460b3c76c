#include "base/json.h"

#include "base/dynamic.h"
#include "base/memory.h"
#include "base/text.h"

#include <math.h>

static struct {
    DYNAMIC_FIELD(json_loadb);
    DYNAMIC_FIELD(json_delete);
    DYNAMIC_FIELD(json_object_get);
    DYNAMIC_FIELD(json_array_size);
    DYNAMIC_FIELD(json_array_get);
    DYNAMIC_FIELD(json_string_value);
    DYNAMIC_FIELD(json_number_value);
} jansson;

json_t *json_parse(const void *text, size_t size, Error *err) {
    const DynamicSymbol symbols[] = {
        DYNAMIC_SYMBOL(jansson, json_loadb),       DYNAMIC_SYMBOL(jansson, json_delete),
        DYNAMIC_SYMBOL(jansson, json_object_get),  DYNAMIC_SYMBOL(jansson, json_array_size),
        DYNAMIC_SYMBOL(jansson, json_array_get),   DYNAMIC_SYMBOL(jansson, json_string_value),
        DYNAMIC_SYMBOL(jansson, json_number_value)};
    if (jansson.json_loadb == NULL &&
        !dynamic_load(JANSSON_LIBRARY, symbols, COUNT_OF(symbols), err)) {
        return NULL;
    }
    json_error_t error;
    json_t *document = jansson.json_loadb(text, size, 0, &error);
    if (document == NULL) {
        error_set(err, ERROR_DATA, "line %d: %s", error.line, error.text);
    }
    return document;
}

void json_release(json_t *const *document) {
    if (*document != NULL) {
        jansson.json_delete(*document);
    }
}

size_t json_count(const json_t *object, const char *key) {
    return jansson.json_array_size(jansson.json_object_get(object, key));
}

const json_t *json_item(const json_t *object, const char *key, size_t index) {
    return jansson.json_array_get(jansson.json_object_get(object, key), index);
}

const char *json_text(const json_t *object, const char *key) {
    const char *text = jansson.json_string_value(jansson.json_object_get(object, key));
    return intern(text != NULL ? text : "");
}

double json_number(const json_t *object, const char *key) {
    const json_t *value = jansson.json_object_get(object, key);
    return json_is_number(value) ? jansson.json_number_value(value) : NAN;
}
