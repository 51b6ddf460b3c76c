/* What each animal's x does that the others' does not.
 *
 * If x and y both rise with time in every animal, every animal has a correlation. So x loses the
 * course that the animals share: its mean at each trial and at each place in the session, and a
 * smooth function of the way through each animal's trials and sessions. What is left sums to zero
 * over the animals at every trial, and so cannot follow anything that their y have in common.
 * Given x, the animals' correlations with it are independent, and a t-test of them holds. */
#pragma once

#include "stats/design.h"

/* The design has each unit's rows together: unit u starts at starts[u], and the last ends at
 * starts[unit_count]. Writes `own` for each row, with a sum of squares near 1 in each unit, and
 * returns the share of x's variance within units that is their own. */
double own_course(const Design *design, const size_t *starts, size_t unit_count, double *own);
