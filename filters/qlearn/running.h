/* qlearn as trials arrive: each subject refitted over a window that ends at its latest trial. */
#pragma once

#include "qlearn/trial_columns.h"

typedef struct {
    Study *study;
    Interval rewards; /* those that the model was scaled for */
    TrialColumns added;
    Table fits;
    struct RunningSubject *subjects; /* for each subject */
    size_t subject_count;
    size_t capacity;
} RunningFit;

/* Adds the columns and declares `fits`. Released with running_fit_free, even after a failure. */
CHECKED bool running_fit_start(RunningFit *running, Stage *stage, Study *study, Table *trials,
                               Error *err);
CHECKED bool running_fit_flow(RunningFit *running, Stage *stage, Table *trials, Error *err);
void running_fit_free(RunningFit *running);
