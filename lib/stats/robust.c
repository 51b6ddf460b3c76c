#include "stats/robust.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

/* The upper quartile of the standard normal distribution. */
static const double NORMAL_QUARTILE = 0.6744897501960817;

double robust_sd(double *values, size_t count, double centre) {
    for (size_t i = 0; i < count; i++) {
        values[i] = fabs(values[i] - centre);
    }
    return gsl_stats_median(values, 1, count) / NORMAL_QUARTILE;
}
