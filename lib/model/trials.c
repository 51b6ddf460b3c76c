#include "model/trials.h"

#include "base/memory.h"

#include <math.h>
#include <string.h>

size_t trials_scored_count(const Trials *trials, Window window) {
    size_t count = 0;
    for (size_t t = window.first; t < window.end; t++) {
        count += trials->items[t].kind == TRIAL_SCORED;
    }
    return count;
}

size_t trials_add(Trials *trials, Trial trial) {
    if (trials->count == trials->capacity) {
        RESERVE(trials->items, trials->capacity, trials->count + 1);
        RESIZE(trials->fields, trials->capacity * trials->field_count);
    }
    double *fields = trials_fields(trials, trials->count);
    for (size_t f = 0; f < trials->field_count; f++) {
        fields[f] = NAN;
    }
    trials->items[trials->count] = trial;
    return trials->count++;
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
