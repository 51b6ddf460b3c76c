/* The differences that Wilcoxon's tests are about, with the intervals that agree with the tests. */
#pragma once

#include "base/scalar.h"

typedef struct {
    double value;
    Interval interval; /* NAN where so few values cannot reach the confidence */
} RankEstimate;

/* The median of the means of all pairs of differences. `critical` is wilcoxon_critical's. */
RankEstimate hodges_lehmann_paired(const double *differences, size_t count, size_t critical);
/* The median of the differences between each a and each b. */
RankEstimate hodges_lehmann_unpaired(const double *a, size_t a_count, const double *b,
                                     size_t b_count, size_t critical);
