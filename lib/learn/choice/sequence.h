/* One subject's trials, in order. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { NO_ARM = -1 };

typedef struct {
    double reward;    /* NAN when no outcome was shown */
    double *unchosen; /* an outcome for each arm, NAN where not shown; NULL for none */
    uint32_t context; /* from 0; each context has its own values */
    uint32_t episode; /* from 1; goes up where the values start afresh */
    int16_t choice;   /* NO_ARM on a missed trial */
    int16_t previous; /* the last choice in this context and episode, or NO_ARM */
    bool scored;      /* neither missed nor forced */
} ChoiceTrial;

typedef struct {
    ChoiceTrial *trials;
    size_t count;
    size_t context_count;
} ChoiceSequence;

/* A context's latest choice. Starts as {0}. */
typedef struct {
    uint32_t episode;
    int16_t choice;
} LatestChoice;

/* Gives the trial its `previous`. */
static inline void trial_recall(ChoiceTrial *trial, LatestChoice latest) {
    trial->previous = (int16_t)(latest.episode == trial->episode ? latest.choice : NO_ARM);
}

static inline void trial_remember(const ChoiceTrial *trial, LatestChoice *latest) {
    if (trial->choice != NO_ARM) {
        *latest = (LatestChoice){trial->episode, trial->choice};
    }
}

/* The trials from `first` up to `end`, in the same storage. */
ChoiceSequence sequence_part(ChoiceSequence sequence, size_t first, size_t end);
/* The copy shares the unchosen outcomes, and is released with sequence_free. */
ChoiceSequence sequence_copy(ChoiceSequence sequence);
void sequence_free(ChoiceSequence *sequence);

/* Fills in `previous`, as if nothing came before the first trial. */
void sequence_link(ChoiceSequence sequence);
size_t sequence_answered_count(ChoiceSequence sequence);
size_t sequence_scored_count(ChoiceSequence sequence);

/* The arm that is number `rival`, from 0, among those not chosen. */
static inline size_t rival_arm(size_t rival, int choice) {
    return rival + ((int)rival >= choice);
}
