#include "model/trials.h"

#include "base/memory.h"

#include <string.h>

size_t trials_scored_count(const Trials *trials, Window window) {
    size_t count = 0;
    for (size_t t = window.first; t < window.end; t++) {
        count += trials->items[t].kind == TRIAL_SCORED;
    }
    return count;
}

void trials_reserve(Trials *trials, size_t count) {
    if (count > trials->capacity) {
        RESERVE(trials->items, trials->capacity, count);
        RESIZE(trials->fields, trials->capacity * trials->field_count);
    }
}

Trials trials_copy(const Trials *trials) {
    Trials copy = *trials;
    copy.capacity = trials->count;
    copy.items = NEW(Trial, trials->count);
    copy.fields = NEW(double, trials->count * trials->field_count);
    if (trials->count > 0) {
        memcpy(copy.items, trials->items, trials->count * sizeof(Trial));
        memcpy(copy.fields, trials->fields, trials->count * trials->field_count * sizeof(double));
    }
    return copy;
}

void trials_free(Trials *trials) {
    free(trials->items);
    free(trials->fields);
    *trials = (Trials){0};
}
