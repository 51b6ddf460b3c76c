/* --effects: centres that depend on a subject's group or covariate. */
#pragma once

#include "model/subjects.h"
#include "qlearn/cohort/hierarchy.h"

/* Adds an effect for each NAME=COL whose column has numbers, and for a column of labels one for
 * each but the first in alphabetical order. `members` says which subjects are the hierarchy's. */
CHECKED bool effects_add(CohortHierarchy *hierarchy, const Names *items, const Subjects *subjects,
                         const size_t *members, const Table *trials, Error *err);
void effects_free(CohortHierarchy *hierarchy);
