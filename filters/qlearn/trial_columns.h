/* The columns that a fitted learner adds to each trial. */
#pragma once

#include "qlearn/study.h"
#include "stream/stage.h"

/* Column indices. One for several columns gives the first, and 0 stands for one that is left out.
 */
typedef struct {
    const Model *model;
    size_t outputs;
    size_t likelihoods; /* one for each score */
    size_t p_correct;
    size_t stage;
    size_t next_states;
    size_t next_forecasts;
    size_t forecast_count;
    size_t status;
    size_t choice_score; /* its index among the scores */
    Cell statuses[TRIAL_UNKNOWN_CHOICE + 1];
    Cell unfitted;
} TrialColumns;

CHECKED bool trial_columns_add(TrialColumns *added, const Stage *stage, const Study *study,
                               Table *table, Error *err);

/* Writes the row of trial `t`, and has the agent learn from it. `agent` is NULL where there is no
 * fit. Threads may write different rows at once. */
void trial_columns_fill(const TrialColumns *added, Table *table, const Trials *trials, size_t t,
                        Agent *agent);
/* Writes, in the latest trial's row, what the agent expects of the next in the same context. */
void trial_columns_predict(const TrialColumns *added, Table *table, const Trials *trials,
                           Agent *agent);
