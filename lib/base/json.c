#include "base/json.h"

#include "base/memory.h"
#include "base/text.h"

#include <math.h>

json_t *json_parse(const void *text, size_t size, Error *err) {
    json_error_t error;
    json_t *document = json_loadb(text, size, 0, &error);
    if (document == NULL) {
        error_set(err, ERROR_DATA, "line %d: %s", error.line, error.text);
    }
    return document;
}

void json_release(json_t *const *document) {
    if (*document != NULL) {
        json_delete(*document);
    }
}

bool json_next_member(json_t *object, JsonMember *member) {
    void *place = member->place == NULL ? json_object_iter(object)
                                        : json_object_iter_next(object, member->place);
    *member = (JsonMember){place, json_object_iter_key(place), json_object_iter_value(place)};
    return place != NULL;
}

double json_as_number(const json_t *value) {
    return json_is_number(value) ? json_number_value(value) : NAN;
}

static const char *dump(const json_t *value) {
    OWNED char *text = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY);
    if (text == NULL) {
        memory_exhausted();
    }
    return intern(text);
}

const char *json_quote(const char *text) {
    OWNED_BY(json_release) json_t *string = json_string(text);
    return string != NULL ? dump(string) : NULL;
}

const char *json_as_text(const json_t *value) {
    return json_is_string(value) ? intern(json_string_value(value)) : dump(value);
}

const json_t *json_member(const json_t *object, const char *key) {
    return json_object_get(object, key);
}

size_t json_count(const json_t *object, const char *key) {
    return json_array_size(json_object_get(object, key));
}

const json_t *json_item(const json_t *object, const char *key, size_t index) {
    return json_array_get(json_object_get(object, key), index);
}

const char *json_text(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return intern(text != NULL ? text : "");
}

double json_number(const json_t *object, const char *key) {
    return json_as_number(json_member(object, key));
}
