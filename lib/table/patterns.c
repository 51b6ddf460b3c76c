#include "table/patterns.h"

#include "base/memory.h"

#include <fnmatch.h>

static bool find_range(const Table *table, const char *text, size_t *first, size_t *last) {
    const char *dots = strstr(text, "..");
    return dots && table_has(table, intern_bytes(text, (size_t)(dots - text)), first) &&
           table_has(table, dots + 2, last) && *first <= *last;
}

/* Returns whether anything matches. */
static bool add_matches(Names *expanded, const char *text, const Table *table, bool *listed) {
    size_t first = 0;
    size_t last = 0;
    bool is_range = find_range(table, text, &first, &last);
    bool any = false;
    for (size_t c = 0; c < table->column_count; c++) {
        const char *name = table->columns[c].name;
        bool matches = is_range ? first <= c && c <= last : fnmatch(text, name, 0) == 0;
        if (matches && !listed[c]) {
            names_add(expanded, name);
            listed[c] = true;
        }
        any |= matches;
    }
    return any;
}

void patterns_expand(Names *list, const Table *table) {
    OWNED bool *listed = NEW(bool, table->column_count);
    OWNED bool *is_name = NEW(bool, list->count);
    for (size_t i = 0, column = 0; i < list->count; i++) {
        is_name[i] = table_has(table, list->items[i], &column);
        if (is_name[i]) {
            listed[column] = true;
        }
    }
    Names expanded = {0};
    for (size_t i = 0; i < list->count; i++) {
        if (is_name[i] || !add_matches(&expanded, list->items[i], table, listed)) {
            names_add(&expanded, list->items[i]);
        }
    }
    names_free(list);
    *list = expanded;
}
