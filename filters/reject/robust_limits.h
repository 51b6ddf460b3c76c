/* The range of power that passes, found from the power of a group's trials. */
#pragma once

#include "base/scalar.h"

/* `powers` are above zero, and are overwritten. With too few of them, everything passes. */
Interval robust_limits(double *powers, size_t count, double factor);
