/* Runs a tracker down a table, with a learner for each group: all that hetlearn and kalman share.
 */
#pragma once

#include "analysis/tracking/feeds.h"
#include "analysis/tracking/outcomes.h"
#include "table/episodes.h"

typedef struct {
    /* From the options. */
    Feed feeds[INPUT_COUNT];
    Outcomes outcomes;
    Names reset;

    /* What a program sets before tracking_setup. */
    Tracker tracker;
    const Parameter *parameters;
    Names details;

    Episodes episodes;
    Learner **learners;
    size_t learner_count;
    size_t learner_capacity;
    double *fitted; /* with --fit, each group's parameters in turn; NAN where it has no fit */
} Tracking;

/* A process has one, which the shared options fill in and the steps work on. */
extern Tracking tracking;
extern const Option tracking_options[];

/* The steps of a Filter. */
CHECKED bool tracking_setup(Stage *stage, Error *err);
CHECKED bool tracking_start(Stage *stage, Table *table, Error *err);
CHECKED bool tracking_flow(Stage *stage, Table *table, Error *err);
CHECKED bool tracking_drain(Stage *stage, Table *table, Error *err);
