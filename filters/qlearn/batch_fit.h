/* qlearn on a whole table: each subject fitted once, or in stages. */
#pragma once

#include "qlearn/study.h"
#include "stream/stage.h"

/* Adds the trial-wise columns to `trials`, and writes the tables of results. */
CHECKED bool batch_fit(Stage *stage, Study *study, Table *trials, Error *err);
