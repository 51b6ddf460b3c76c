/* Runs a tracker down a table, with a learner for each group: all that hetlearn and kalman share.
 */
#pragma once

#include "tracking/job.h"

/* A process has one, which the shared options fill in and the steps work on. */
extern Tracking tracking;

CHECKED bool tracking_setup(Stage *stage, Error *err);

/* Returns the exit status. `setup` sets the tracker, and then calls tracking_setup. */
int tracking_main(Usage usage, bool (*setup)(Stage *, Error *), int argc, char **argv);
