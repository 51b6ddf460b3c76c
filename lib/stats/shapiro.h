/* The Shapiro-Wilk test of normality, by Royston's approximations (Applied Statistics 44, 1995),
 * which were fitted for up to 5000 values. */
#pragma once

#include <stddef.h>

/* NAN for fewer than three values, or equal ones. */
double shapiro_p(const double *values, size_t count);
