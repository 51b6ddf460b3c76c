/* The columns that a tracker adds to a table. */
#pragma once

#include "learn/tracking/tracker.h"
#include "stream/stage.h"

typedef struct {
    const char *truth; /* the column of the world's state, or NULL */
    Names only;        /* those to add; all when empty */

    Names names;
    size_t *columns; /* for each name; SIZE_MAX when it is not added */
    double **arrays; /* for each name, in this batch */
    size_t truth_column;
    double *scratch; /* for what a tracker must write and nobody wants */
    size_t capacity;
} Outcomes;

CHECKED bool outcomes_choose(Outcomes *outcomes, const Names *details, Error *err);
CHECKED bool outcomes_add(Outcomes *outcomes, const Stage *stage, Table *table, const char *unit,
                          Error *err);
/* Points the outputs of `track` at this batch. */
void outcomes_aim(Outcomes *outcomes, Table *table, Track *track);
/* Works out the errors, once the tracker has been through the batch. */
CHECKED bool outcomes_finish(const Outcomes *outcomes, const Table *table, const Track *track,
                             Error *err);
