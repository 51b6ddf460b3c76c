#include "acquire/order.h"

#include "acquire/dates.h"
#include "base/buffer.h"
#include "base/dictionary.h"
#include "base/memory.h"
#include "base/scalar.h"

#include <ctype.h>
#include <string.h>

static const char DIGITS[] = "0123456789";

/* The paths that differ only in their numbers. */
typedef struct {
    const char *latest;
    bool deliberate;     /* some two are not in the order of text */
    const char *pair[2]; /* the first two that are not in the order of their numbers */
} NumberedNames;

static size_t family_of(Dictionary *shapes, const char *path) {
    OWNED_BY(buffer_free) Buffer shape = {0};
    for (const char *at = path; *at != '\0'; at += size_max(strspn(at, DIGITS), 1)) {
        buffer_add(&shape, isdigit((unsigned char)*at) ? "0" : at, 1);
    }
    return dictionary_add(shapes, buffer_text(&shape), shape.size);
}

/* Locales disagree on whether day1 or day10 comes first, so either counts as the order of text. */
static void add_member(NumberedNames *family, const char *path) {
    const char *a = family->latest != NULL ? family->latest : path;
    for (const char *b = path; *b != '\0';) {
        const size_t a_size = strspn(a, DIGITS);
        const size_t b_size = strspn(b, DIGITS);
        const int as_text = memcmp(a, b, size_min(a_size, b_size));
        if (as_text != 0 || a_size != b_size) {
            family->deliberate |= as_text > 0;
            const bool fraction = b - path > 1 && b[-1] == '.' && isdigit((unsigned char)b[-2]);
            /* sub-10 is a subject in BIDS, and subjects have no order. */
            const bool subject = b - path >= 4 && strncmp(b - 4, "sub-", 4) == 0;
            if (family->pair[0] == NULL && !fraction && !subject &&
                strtoull(a, NULL, 10) > strtoull(b, NULL, 10)) {
                family->pair[0] = family->latest;
                family->pair[1] = path;
            }
            break;
        }
        a += size_max(a_size, 1);
        b += size_max(b_size, 1);
    }
    family->latest = path;
}

bool order_arrange(Names *paths, DateOrder dates, Error *err) {
    OWNED bool *dated = NEW(bool, paths->count);
    if (!dates_arrange(paths, dates, dated, err)) {
        return false;
    }
    OWNED_BY(dictionary_free) Dictionary shapes = {0};
    OWNED NumberedNames *families = NEW(NumberedNames, paths->count);
    for (size_t i = 0; i < paths->count; i++) {
        /* The shell numbers the pipes of <(...) itself. */
        if (!dated[i] && strncmp(paths->items[i], "/dev/fd/", strlen("/dev/fd/")) != 0) {
            add_member(&families[family_of(&shapes, paths->items[i])], paths->items[i]);
        }
    }
    for (size_t i = 0; i < shapes.count; i++) {
        if (families[i].pair[0] != NULL && !families[i].deliberate) {
            return FAIL_USAGE(err,
                              "%s comes before %s, as * sorts them; give them in the order of "
                              "their numbers, as by day{1..12}.csv or $(ls -v day*.csv)",
                              families[i].pair[0], families[i].pair[1]);
        }
    }
    return true;
}
