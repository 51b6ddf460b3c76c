/* --prior cohort: the hierarchical posterior of all the subjects at once. */
#pragma once

#include "qlearn/cohort/summaries.h"
#include "qlearn/study.h"
#include "stream/stage.h"

/* Given each subject's own fit, or NAN for its parameters where it has none, writes the tables
 * `cohort` and `draws`. Fills `estimates`, by subject and then the model's quantity; they are NAN
 * for a subject without a scored trial. The model must be compiled for gradients. */
CHECKED bool cohort_fit(Stage *stage, const Study *study, const Table *trials,
                        const Parameters *fits, Credible *estimates, Error *err);
