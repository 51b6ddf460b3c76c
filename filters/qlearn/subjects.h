/* Rows of a trial table, read into one sequence of choices for each --by group. */
#pragma once

#include "qlearn/settings.h"
#include "table/episodes.h"

/* What a trial has beyond what a learner sees. */
typedef struct {
    size_t row;      /* in its batch */
    int16_t correct; /* the arm, or NO_ARM */
} TrialSource;

typedef struct {
    ChoiceSequence sequence;
    TrialSource *sources; /* for each trial */
    LatestChoice *latest; /* for each context */
    uint32_t episode;
    size_t trial_capacity;
    size_t source_capacity;
    size_t context_capacity;
} Subject;

typedef struct {
    size_t count;
    Subject *items;
    size_t arm_count;
    Cell arms[MAX_ARMS];
    Interval rewards; /* spans zero and every outcome so far */
    Episodes episodes;

    const ChoiceSettings *settings;
    size_t capacity;
    Cell *missed;
    size_t choice_column;
    size_t reward_column;
    size_t forced_column;
    size_t unchosen_columns[MAX_ARMS];
    size_t correct_column; /* where `correct_arm` is NO_ARM */
    int16_t correct_arm;
    Groups contexts;           /* by subject and context */
    uint32_t *context_numbers; /* of each of those, within its subject */
    size_t context_capacity;
} Subjects;

/* Finds the columns. Released with subjects_free, even after a failure. */
CHECKED bool subjects_init(Subjects *subjects, const ChoiceSettings *settings, const Names *by,
                           const Table *table, Error *err);
/* Takes the arms from --arms or, failing that, from the only two labels in the whole table. */
CHECKED bool subjects_name_arms(Subjects *subjects, const Table *table, Error *err);
/* Appends a row to its subject's trials, and says which subject that is. */
CHECKED bool subjects_add_row(Subjects *subjects, const Table *table, size_t row, size_t *index,
                              Error *err);
void subjects_free(Subjects *subjects);
