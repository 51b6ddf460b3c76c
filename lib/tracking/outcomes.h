/* The columns that a tracker adds to a table. */
#pragma once

#include "learn/tracking/tracker.h"
#include "stream/stage.h"

typedef struct {
    const char *truth; /* the column of the world's state, or NULL */
    Names details;     /* the names of the tracker's own outputs */

    size_t truth_column;
    size_t first_column;
    double **detail_cells;
} Outcomes;

/* `unit` is the reward's. */
CHECKED bool outcomes_add(Outcomes *outcomes, const Stage *stage, Table *table, const char *unit,
                          Error *err);
/* Points the outputs of `course` at this batch. */
void outcomes_aim(Outcomes *outcomes, Table *table, Course *course);
/* Works out the errors, once the tracker has been through the batch. */
CHECKED bool outcomes_finish(const Outcomes *outcomes, Table *table, const Course *course,
                             Error *err);
