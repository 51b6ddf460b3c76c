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
    DYNAMIC_FIELD(json_object_iter);
    DYNAMIC_FIELD(json_object_iter_next);
    DYNAMIC_FIELD(json_object_iter_key);
    DYNAMIC_FIELD(json_object_iter_value);
    DYNAMIC_FIELD(json_dumps);
} jansson;

json_t *json_parse(const void *text, size_t size, Error *err) {
    const DynamicSymbol symbols[] = {DYNAMIC_SYMBOL(jansson, json_loadb),
                                     DYNAMIC_SYMBOL(jansson, json_delete),
                                     DYNAMIC_SYMBOL(jansson, json_object_get),
                                     DYNAMIC_SYMBOL(jansson, json_array_size),
                                     DYNAMIC_SYMBOL(jansson, json_array_get),
                                     DYNAMIC_SYMBOL(jansson, json_string_value),
                                     DYNAMIC_SYMBOL(jansson, json_number_value),
                                     DYNAMIC_SYMBOL(jansson, json_object_iter),
                                     DYNAMIC_SYMBOL(jansson, json_object_iter_next),
                                     DYNAMIC_SYMBOL(jansson, json_object_iter_key),
                                     DYNAMIC_SYMBOL(jansson, json_object_iter_value),
                                     DYNAMIC_SYMBOL(jansson, json_dumps)};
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

bool json_next_member(json_t *object, JsonMember *member) {
    void *place = member->place == NULL ? jansson.json_object_iter(object)
                                        : jansson.json_object_iter_next(object, member->place);
    *member = (JsonMember){place, jansson.json_object_iter_key(place),
                           jansson.json_object_iter_value(place)};
    return place != NULL;
}

double json_as_number(const json_t *value) {
    return json_is_number(value) ? jansson.json_number_value(value) : NAN;
}

const char *json_as_text(const json_t *value) {
    if (json_is_string(value)) {
        return intern(jansson.json_string_value(value));
    }
    OWNED char *text = jansson.json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY);
    if (text == NULL) {
        memory_exhausted();
    }
    return intern(text);
}

const json_t *json_member(const json_t *object, const char *key) {
    return jansson.json_object_get(object, key);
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
    return json_as_number(json_member(object, key));
}
