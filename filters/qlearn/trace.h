/* The columns that a fitted learner adds to each trial. */
#pragma once

#include "qlearn/subjects.h"
#include "stream/stage.h"

typedef enum {
    TRIAL_SCORED,
    TRIAL_MISSED,
    TRIAL_FORCED,
    TRIAL_UNFITTED,
    TRIAL_STATUS_COUNT
} TrialStatus;

/* Column indices. Those for arms give the first, and 0 stands for a column that is left out. */
typedef struct {
    size_t arm_count;
    size_t values;
    size_t chosen_value;
    size_t rpe;
    size_t p_choice;
    size_t p_correct;
    size_t stage;
    size_t next_values;
    size_t next_probabilities;
    size_t status;
    Cell statuses[TRIAL_STATUS_COUNT];
} Trace;

CHECKED bool trace_init(Trace *trace, const Stage *stage, const Subjects *subjects, Table *table,
                        Error *err);

/* Writes the row of the subject's trial `t`, and then has the single-point learner learn from it.
 * `learner` is NULL where there is no fit. Threads may write different rows at once. */
void trace_trial(const Trace *trace, Table *table, const Subject *subject, size_t t,
                 ChoiceLearner *learner);
/* Writes, in the latest trial's row, what the learner expects of the next in the same context. */
void trace_next(const Trace *trace, Table *table, const Subject *subject,
                const ChoiceLearner *learner);
