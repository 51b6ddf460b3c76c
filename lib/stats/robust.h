/* A spread that a few wild values do not move. */
#pragma once

#include <stddef.h>

/* The median distance from `centre`, scaled to equal the SD of normal values. There is at least one
 * value, and none is NaN. They are overwritten. */
double robust_sd(double *values, size_t count, double centre);
