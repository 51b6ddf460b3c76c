#include "base/text.h"

#include "base/buffer.h"
#include "base/memory.h"

#include <ctype.h>
#include <stdarg.h>
#include <string.h>
#include <strings.h>

enum { JOINED_LENGTH = 400 };

static Dictionary store;

size_t intern_number(const char *text, size_t size) {
    return dictionary_add(&store, text, size);
}

const char *intern_text(size_t number) {
    return number < store.count ? store.entries[number].key : NULL;
}

const char *intern_bytes(const char *text, size_t size) {
    return intern_text(intern_number(text, size));
}

const char *intern(const char *text) {
    return intern_bytes(text, strlen(text));
}

const char *intern_format(const char *format, ...) {
    OWNED_BY(buffer_free) Buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    return intern(buffer_text(&text));
}

void names_add(Names *names, const char *name) {
    RESERVE(names->items, names->capacity, names->count + 1);
    names->items[names->count++] = intern(name);
}

void names_add_all(Names *names, const Names *more) {
    for (size_t i = 0; i < more->count; i++) {
        names_add(names, more->items[i]);
    }
}

bool names_find(const Names *names, const char *name, size_t *index) {
    for (size_t i = 0; i < names->count; i++) {
        if (strcmp(names->items[i], name) == 0) {
            if (index) {
                *index = i;
            }
            return true;
        }
    }
    return false;
}

bool names_find_loosely(const Names *names, const char *name, size_t *index) {
    size_t matches = 0;
    for (size_t i = 0; i < names->count; i++) {
        if (strcasecmp(names->items[i], name) == 0) {
            *index = i;
            matches++;
        }
    }
    return matches == 1 || names_find(names, name, index);
}

void names_split(Names *names, const char *text, char separator) {
    const char *end;
    do {
        text += strspn(text, " ");
        end = strchrnul(text, separator);
        size_t size = (size_t)(end - text);
        while (size > 0 && text[size - 1] == ' ') {
            size--;
        }
        names_add(names, intern_bytes(text, size));
        text = end + 1;
    } while (*end);
}

const char *names_join(const Names *names) {
    OWNED_BY(buffer_free) Buffer joined = {0};
    for (size_t i = 0; i < names->count; i++) {
        buffer_add_text(&joined, i > 0 ? ", " : "");
        if (joined.size > JOINED_LENGTH) {
            buffer_add_text(&joined, "...");
            break;
        }
        buffer_add_text(&joined, names->items[i]);
    }
    return intern(names->count > 0 ? buffer_text(&joined) : "none");
}

void names_free(Names *names) {
    free(names->items);
    *names = (Names){0};
}

static const char *numbered(const char *name, size_t copy) {
    return copy > 1 ? intern_format("%s_%zu", name, copy) : intern(name);
}

static bool is_taken(const Dictionary *taken, const char *name) {
    return dictionary_find(taken, name, strlen(name), &(size_t){0});
}

/* The step doubles, so that thousands of columns with one name do not take quadratic time. */
const char *name_unique(Dictionary *taken, const char *name) {
    size_t last_taken = 0;
    while (is_taken(taken, numbered(name, last_taken + 1))) {
        size_t step = 1;
        while (is_taken(taken, numbered(name, last_taken + 2 * step))) {
            step *= 2;
        }
        last_taken += step;
    }
    const char *unique = numbered(name, last_taken + 1);
    dictionary_add(taken, unique, strlen(unique));
    return unique;
}

bool name_among(const char *name, const char *const *words) {
    for (; *words != NULL; words++) {
        if (strcasecmp(name, *words) == 0) {
            return true;
        }
    }
    return false;
}

void text_disarm(char *text) {
    for (; *text; text++) {
        *text = iscntrl((unsigned char)*text) ? '?' : *text;
    }
}
