/* Runs a tracker down a table, with a learner for each group: all that hetlearn and kalman share.
 */
#pragma once

#include "analysis/tracking/feeds.h"
#include "analysis/tracking/outcomes.h"
#include "table/episodes.h"
#include "table/view.h"

typedef struct {
    /* From the options. */
    InputFeed feeds[INPUT_COUNT];
    Outcomes outcomes;
    Names reset;
    ViewRules shape;

    /* What a program sets before tracking_setup, with the names of the details. */
    Tracker tracker;
    const TrackerParameter *parameters;

    Episodes episodes;
    View view;
    Learner **learners;
    size_t learner_count;
    size_t learner_capacity;
    double *fitted; /* with --fit, each group's parameters in turn; NAN where it has no fit */
} Tracking;

/* A process has one, which the shared options fill in and the steps work on. */
extern Tracking tracking;

CHECKED bool tracking_setup(Stage *stage, Error *err);

/* Returns the exit status. `setup` sets the tracker, and then calls tracking_setup. */
int tracking_main(Usage usage, bool (*setup)(Stage *, Error *), int argc, char **argv);
