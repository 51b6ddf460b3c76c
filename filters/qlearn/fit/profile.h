/* Profiles of nlpp: each parameter is moved away from the fit, while the others follow so as to
 * keep nlpp low. They show the long tails and curved ridges that a normal approximation misses. */
#pragma once

#include "qlearn/fit/fit.h"
#include "qlearn/fit/posterior.h"

/* Widens an interval for each Quantity to hold the points at which a profile has risen by
 * Z_95^2 / 2. The posterior, which must have been found, says how far to look. */
void profile_extend(const Posterior *posterior, const ModelFit *fit, Interval *intervals);
