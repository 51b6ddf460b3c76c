/* Harris's linear-shift test (2020) of whether two series are related. It holds its error rate
 * however slowly they drift, provided that y is stationary.
 *
 * The middle of x, less `reach` values at each end, is correlated with y at every shift from -reach
 * to reach. If m shifts, zero included, attain the unshifted |rho|, p = min(1, m / (reach + 1)). */
#pragma once

#include <stddef.h>

enum {
    SHIFT_LEAST_REACH = 19, /* any less, and p could not be 0.05 */
    SHIFT_MOST_RERANKED = 20000,
};

/* `wanted` or, where that is 0, a tenth of the values. 0 when the series are too short for it. */
size_t shift_reach(size_t count, size_t wanted);

/* Both are NAN when a middle part is constant. */
double shift_p_pearson(const double *x, const double *y, size_t count, size_t reach);
/* Takes the ranks of the whole series. Ranking each stretch anew takes quadratic time, so past
 * SHIFT_MOST_RERANKED values these ranks are correlated as they are. */
double shift_p_spearman(const double *x_ranks, const double *y_ranks, size_t count, size_t reach);
