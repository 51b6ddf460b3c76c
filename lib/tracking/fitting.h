/* --fit: each group's parameters, from the subject's own predictions. */
#pragma once

#include "stream/stage.h"
#include "tracking/job.h"

/* Fills in `fitted` from the whole table, and writes the table `fits`. */
CHECKED bool fitting_run(Tracking *job, Stage *stage, const Table *table, Error *err);
