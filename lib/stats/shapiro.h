/* The Shapiro-Wilk test of normality, by Royston's approximations (Applied Statistics 44, 1995),
 * which were fitted for up to 5000 values. */
#pragma once

#include <stddef.h>

/* Those for the latest count, which cost more than the test. Starts as {0}; free the weights. */
typedef struct {
    size_t count;
    double *weights;
} ShapiroWeights;

/* NAN for fewer than three values, or equal ones. */
double shapiro_p(ShapiroWeights *kept, const double *values, size_t count);
