/* A tracker with the columns that it reads and writes, and a learner for each group of rows. */
#pragma once

#include "table/episodes.h"
#include "table/view.h"
#include "tracking/feeds.h"
#include "tracking/outcomes.h"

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
    TrackerState **states;
    size_t state_count;
    size_t state_capacity;
    double *fitted; /* with --fit, each group's parameters in turn; NAN where it has no fit */
} Tracking;
