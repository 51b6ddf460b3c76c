/* One subject's trials, in order of time. */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
    TRIAL_SCORED,
    TRIAL_FORCED,         /* learned from, but not scored */
    TRIAL_BLANK,          /* likewise: it has no value to score, in a model that needs no choice */
    TRIAL_MISSED,         /* neither */
    TRIAL_UNKNOWN_CHOICE, /* likewise; only when live */
} TrialKind;

typedef struct {
    size_t row;       /* in its batch */
    uint32_t context; /* from 0; each context has its own state */
    uint32_t episode; /* from 1; goes up where the states start afresh */
    TrialKind kind;
    uint32_t correct; /* for the caller: the place of the correct arm, from 1; 0 if none is known */
} Trial;

typedef struct {
    size_t count;
    Trial *items;
    size_t field_count;
    double *fields; /* by trial, then field */
    size_t context_count;
    size_t capacity;
} Trials;

/* The trials from index `first` up to `end`. */
typedef struct {
    size_t first;
    size_t end;
} Window;

#define NO_TRIALS ((Window){0, 0})

static inline bool window_holds(Window window, size_t t) {
    return t >= window.first && t < window.end;
}

/* Whether it is learned from. */
static inline bool trial_is_answered(const Trial *trial) {
    return trial->kind < TRIAL_MISSED;
}

static inline double *trials_fields(const Trials *trials, size_t t) {
    return trials->fields + t * trials->field_count;
}

size_t trials_scored_count(const Trials *trials, Window window);
void trials_reserve(Trials *trials, size_t count);
Trials trials_copy(const Trials *trials);
void trials_free(Trials *trials);

/* Adds a trial whose fields are missing, and returns its index. */
static inline size_t trials_add(Trials *trials, Trial trial) {
    if (trials->count == trials->capacity) {
        trials_reserve(trials, trials->count + 1);
    }
    double *fields = trials_fields(trials, trials->count);
    for (size_t f = 0; f < trials->field_count; f++) {
        fields[f] = NAN;
    }
    trials->items[trials->count] = trial;
    return trials->count++;
}
