/* Wilcoxon's two rank tests, two-sided. Up to 50 values p is exact, ties included; beyond that it
 * is the normal approximation with the variance corrected for ties. */
#pragma once

#include <stddef.h>

typedef struct {
    double statistic;
    double p;
    double least_p;       /* the smallest that so many values could give */
    double rank_biserial; /* the effect size, from -1 to 1 */
} RankTest;

/* Zero differences are left out. The statistic is the sum of the ranks of the positive ones. */
RankTest wilcoxon_signed_rank(const double *differences, size_t count);
/* Also named after Mann and Whitney. The statistic is U of a. Neither sample may be empty. */
RankTest wilcoxon_rank_sum(const double *a, size_t a_count, const double *b, size_t b_count);

/* How many values of the statistic, counting up from 0, the test rejects where nothing ties.
 * `b_count` is 0 for the signed-rank test. */
size_t wilcoxon_critical(size_t a_count, size_t b_count, double confidence);
