/* Order and ranks of numbers, none of which is NaN. */
#pragma once

#include <stddef.h>

/* The positions of the values from least to greatest, equal ones as they came. The caller frees. */
size_t *ranks_order(const double *values, size_t count);

/* Ranks from 1, with tied values sharing their mean rank; `ranks` may be `values`. Returns the sum
 * of t^3 - t over the sets of t tied values, which rank tests correct their variance by. */
double ranks_assign(const double *values, size_t count, double *ranks);
