#include "summarize/accumulator.h"

#include "base/memory.h"

#include <gsl/gsl_statistics_double.h>
#include <strings.h>

const char *statistic_name(Statistic statistic) {
    static const char *const names[STATISTIC_COUNT] = {"n",   "mean", "sd",  "sem",   "median",
                                                       "sum", "min",  "max", "cumsum"};
    return names[statistic];
}

bool statistic_parse(const char *name, Statistic *statistic, Error *err) {
    for (*statistic = 0; *statistic < STATISTIC_COUNT; ++*statistic) {
        if (strcasecmp(name, statistic_name(*statistic)) == 0) {
            return true;
        }
    }
    return FAIL_USAGE(
        err, "unknown statistic %s; choose from n, mean, sd, sem, median, sum, min, max, cumsum",
        name);
}

void accumulator_keep(Accumulator *accumulator, double value) {
    RESERVE(accumulator->values, accumulator->capacity, accumulator->moments.count + 1);
    accumulator->values[accumulator->moments.count] = value;
}

double accumulator_statistic(Accumulator *accumulator, Statistic statistic) {
    const Moments *moments = &accumulator->moments;
    if (moments->count == 0) {
        return statistic == STATISTIC_N ? 0 : NAN;
    }
    switch (statistic) {
    case STATISTIC_N:
        return (double)moments->count;
    case STATISTIC_SD:
        return sqrt(moments_variance(moments));
    case STATISTIC_SEM:
        return moments_sem(moments);
    case STATISTIC_MEDIAN:
        return gsl_stats_median(accumulator->values, 1, moments->count);
    case STATISTIC_SUM:
        return moments->sum;
    case STATISTIC_MIN:
        return moments->min;
    case STATISTIC_MAX:
        return moments->max;
    default:
        return moments_mean(moments);
    }
}

void accumulator_free(Accumulator *accumulator) {
    free(accumulator->values);
}
