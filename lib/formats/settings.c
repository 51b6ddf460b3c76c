#include "formats/settings.h"

#include "base/buffer.h"
#include "base/memory.h"
#include "formats/members.h"

#include <ctype.h>
#include <strings.h>

static void add_lower_case(Buffer *buffer, const char *text) {
    for (; *text != '\0'; text++) {
        const char letter = (char)tolower((unsigned char)*text);
        buffer_add(buffer, &letter, 1);
    }
}

static char *trim(char *text) {
    size_t size = strlen(text);
    while (size > 0 && isspace((unsigned char)text[size - 1])) {
        text[--size] = '\0';
    }
    return text + strspn(text, " \t");
}

static void add_setting(Settings *settings, const char *section, const char *name, char *value) {
    OWNED_BY(buffer_free) Buffer key = {0};
    add_lower_case(&key, section);
    buffer_add_text(&key, section[0] != '\0' ? "/" : "");
    add_lower_case(&key, name);
    const size_t count = settings->keys.count;
    while (dictionary_add(&settings->keys, buffer_text(&key), key.size) < count) {
        buffer_printf(&key, "=%zu", count);
    }
    RESERVE(settings->values, settings->capacity, count + 1);
    settings->values[count] = value;
}

bool settings_read(Settings *settings, Input *input, Error *err) {
    settings->name = input->name;
    if (!header_fill(input, err)) {
        return false;
    }
    settings->text = memcpy(NEW(char, input->count + 1), input->bytes, input->count);
    const char *section = "";
    for (char *rest = settings->text; rest != NULL;) {
        char *line = trim(strsep(&rest, "\r\n"));
        if (line[0] == '[') {
            line++;
            section = strsep(&line, "]");
        } else if (line[0] != ';' && strchr(line, '=') != NULL &&
                   strcasecmp(section, "Comment") != 0) {
            char *name = strsep(&line, "=");
            add_setting(settings, section, trim(name), trim(line));
        }
    }
    return true;
}

void settings_free(Settings *settings) {
    dictionary_free(&settings->keys);
    free(settings->values);
    free(settings->text);
}

const char *settings_text(const Settings *settings, const char *key) {
    OWNED_BY(buffer_free) Buffer lower = {0};
    add_lower_case(&lower, key);
    size_t number;
    const char *text = buffer_text(&lower);
    return dictionary_find(&settings->keys, text, lower.size, &number) ? settings->values[number]
                                                                       : "";
}

double settings_number(const Settings *settings, const char *key) {
    return text_part_number(value_part(settings_text(settings, key), "", 0));
}

bool settings_positive(const Settings *settings, const char *key, double *value, Error *err) {
    *value = settings_number(settings, key);
    return *value > 0 || FAIL(err, "%s: %s should be a number above zero, and is '%.40s'",
                              settings->name, key, settings_text(settings, key));
}

TextPart value_part(const char *value, const char *separators, size_t index) {
    for (; index > 0 && *value != '\0'; index--) {
        value += strcspn(value, separators);
        value += *value != '\0';
    }
    value += strspn(value, " ");
    return (TextPart){value, strcspn(value, separators)};
}

double text_part_number(TextPart part) {
    double value;
    return number_parse(part.text, part.size, &value) ? value : NAN;
}
