#include "reject/robust_limits.h"

#include "stats/robust.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

enum { FEWEST_FOR_MEDIAN = 3, FEWEST_FOR_SPREAD = 8, ROUNDS = 2 };
/* The power of one channel in a narrow band often comes near zero by chance. So a low value must
 * also lie this many SDs below the rest, on a log scale. */
static const double LOW_DEVIATIONS = 5;

/* No limit is below the least of them. */
static double mean_up_to(const double *powers, size_t count, double limit) {
    double sum = 0;
    double kept = 0;
    for (size_t i = 0; i < count; i++) {
        sum += powers[i] <= limit ? powers[i] : 0;
        kept += powers[i] <= limit;
    }
    return sum / kept;
}

Interval robust_limits(double *powers, size_t count, double factor) {
    Interval limits = {-INFINITY, INFINITY};
    if (count < FEWEST_FOR_MEDIAN) {
        return limits;
    }
    double median = gsl_stats_median(powers, 1, count);
    limits.to = factor * median;
    for (int round = 0; round < ROUNDS; round++) {
        limits.to = factor * mean_up_to(powers, count, limits.to);
    }
    if (count >= FEWEST_FOR_SPREAD) {
        for (size_t i = 0; i < count; i++) {
            powers[i] = log(powers[i]);
        }
        limits.from =
            median / fmax(factor, exp(LOW_DEVIATIONS * robust_sd(powers, count, log(median))));
    }
    return limits;
}
