/* Each subject's estimate under --prior cohort. */
#pragma once

#include "qlearn/estimate.h"
#include "stream/stage.h"

/* Fits each subject alone and then all together, and writes the tables `cohort` and `draws`. An
 * estimate has posterior medians and intervals, and the nll at those medians. Its log evidence and
 * held-out nll stay those of the subject alone. */
CHECKED bool pool_subjects(Stage *stage, const Study *study, const Table *trials,
                           FitEstimate *estimates, Error *err);
