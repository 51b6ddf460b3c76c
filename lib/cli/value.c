#include "cli/value.h"

#include "base/memory.h"
#include "base/number.h"
#include "cli/help.h"

#include <math.h>
#include <string.h>

static bool read_number(const Option *option, const char *text, double *value, Error *err) {
    if (!number_parse(text, strlen(text), value)) {
        return FAIL_USAGE(err, "'%s' is not a number", text);
    }
    bool outside = option->min < option->max && (*value < option->min || *value > option->max);
    if (outside || (option->positive && *value <= 0)) {
        return FAIL_USAGE(err, "%s is out of range; give a number %s", text, help_range(option));
    }
    return true;
}

static bool read_integer(const Option *option, const char *text, int64_t *integer, Error *err) {
    double value;
    if (!read_number(option, text, &value, err)) {
        return false;
    }
    if (value != floor(value) || fabs(value) >= 0x1p53) {
        return FAIL_USAGE(err, "%s is not a whole number of at most 15 digits", text);
    }
    *integer = (int64_t)value;
    return true;
}

static bool read_numbers(const Option *option, const char *text, Numbers *numbers, Error *err) {
    OWNED_BY(names_free) Names parts = {0};
    names_split(&parts, text, ',');
    RESIZE(numbers->items, parts.count);
    for (numbers->count = 0; numbers->count < parts.count; numbers->count++) {
        size_t i = numbers->count;
        if (!read_number(option, parts.items[i], &numbers->items[i], err)) {
            return false;
        }
    }
    return true;
}

static bool read_interval(const Option *option, const char *text, Interval *interval, Error *err) {
    Numbers ends = {0};
    bool ok = read_numbers(option, text, &ends, err);
    if (ok && ends.count == 2 && ends.items[0] < ends.items[1]) {
        *interval = (Interval){ends.items[0], ends.items[1]};
    } else if (ok) {
        ok = FAIL_USAGE(err, "'%s' is not an interval; give A,B with A below B", text);
    }
    free(ends.items);
    return ok;
}

static bool read_choice(const Option *option, const char *text, Error *err) {
    OWNED_BY(names_free) Names words = {0};
    names_split(&words, option->value, '|');
    size_t index;
    if (!names_find(&words, text, &index)) {
        return FAIL_USAGE(err, "'%s' is not one of %s", text, names_join(&words));
    }
    *option->choice = (unsigned)index;
    return true;
}

static bool read_list(Names *list, const char *text, Error *err) {
    names_split(list, text, ',');
    return !names_find(list, "", NULL) || FAIL_USAGE(err, "'%s' has an empty name", text);
}

bool option_store(const Option *option, const char *text, Error *err) {
    bool ok = true;
    if (option->flag) {
        *option->flag = true;
    } else if (option->text) {
        *option->text = intern(text);
    } else if (option->each) {
        names_add(option->each, text);
    } else if (option->list) {
        ok = read_list(option->list, text, err);
    } else if (option->integer) {
        ok = read_integer(option, text, option->integer, err);
    } else if (option->number) {
        ok = read_number(option, text, option->number, err);
    } else if (option->interval) {
        ok = read_interval(option, text, option->interval, err);
    } else if (option->numbers) {
        ok = read_numbers(option, text, option->numbers, err);
    } else {
        ok = read_choice(option, text, err);
    }
    return ok || FAIL_WITHIN(err, "%s", help_option_name(option));
}

bool option_split(const char *text, const char *form, const char **name, const char **value,
                  Error *err) {
    const char *equals = strchr(text, '=');
    if (!equals || equals == text) {
        return FAIL_USAGE(err, "'%s' should have the form %s", text, form);
    }
    *name = intern_bytes(text, (size_t)(equals - text));
    *value = intern(equals + 1);
    return true;
}
