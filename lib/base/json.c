#include "base/json.h"

#include "base/dynamic.h"
#include "base/memory.h"
#include "base/text.h"

#include <math.h>

#define JANSSON_SYMBOLS(X)                                                                         \
    X(json_loadb)                                                                                  \
    X(json_delete)                                                                                 \
    X(json_object_get)                                                                             \
    X(json_array_size)                                                                             \
    X(json_array_get)                                                                              \
    X(json_string_value)                                                                           \
    X(json_number_value)                                                                           \
    X(json_object_iter)                                                                            \
    X(json_object_iter_next)                                                                       \
    X(json_object_iter_key)                                                                        \
    X(json_object_iter_value)                                                                      \
    X(json_dumps)                                                                                  \
    X(json_string)

static struct { JANSSON_SYMBOLS(DYNAMIC_FIELD) } jansson;

bool json_load(Error *err) {
    return DYNAMIC_LOAD(jansson, JANSSON_SYMBOLS, JANSSON_LIBRARY, err);
}

json_t *json_parse(const void *text, size_t size, Error *err) {
    if (!json_load(err)) {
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

static const char *dump(const json_t *value) {
    OWNED char *text = jansson.json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY);
    if (text == NULL) {
        memory_exhausted();
    }
    return intern(text);
}

const char *json_quote(const char *text) {
    OWNED_BY(json_release) json_t *string = jansson.json_string(text);
    return string != NULL ? dump(string) : NULL;
}

const char *json_as_text(const json_t *value) {
    return json_is_string(value) ? intern(jansson.json_string_value(value)) : dump(value);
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
