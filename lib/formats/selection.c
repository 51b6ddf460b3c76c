#include "formats/selection.h"

#include <math.h>
#include <string.h>

bool selection_complete(Selection *selection, Error *err) {
    const Interval given = selection->time;
    selection->timed = !isnan(given.from) || !isnan(given.to);
    selection->time = (Interval){fmax(given.from, -INFINITY), fmin(given.to, INFINITY)};
    return selection->time.from < selection->time.to ||
           FAIL_USAGE(err, "--from must be earlier than --to");
}

Interval selection_time(const Selection *selection) {
    return selection->timed ? selection->time : (Interval){-INFINITY, INFINITY};
}

bool selection_is_empty(const char *source, Error *err) {
    return FAIL(err, "%s has no samples between --from and --to; --info gives its times", source);
}

bool selection_choose(const Selection *selection, const Names *names, bool *wanted, Error *err) {
    for (size_t i = 0; i < names->count; i++) {
        wanted[i] = selection->streams.count == 0;
    }
    for (size_t s = 0; s < selection->streams.count; s++) {
        const char *text = selection->streams.items[s];
        const bool in_full = names_find(names, text, NULL);
        bool found = false;
        for (size_t i = 0; i < names->count; i++) {
            const char *name = names->items[i];
            const bool matches = in_full ? strcmp(name, text) == 0 : strcasestr(name, text) != NULL;
            wanted[i] |= matches;
            found |= matches;
        }
        if (!found) {
            return FAIL(err, "it has no signal '%s'; its signals are: %s", text, names_join(names));
        }
    }
    return true;
}
