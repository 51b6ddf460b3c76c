#include "formats/stamps.h"

#include "base/memory.h"
#include "base/scalar.h"
#include "base/text.h"

#include <float.h>
#include <math.h>

StampRule stamps_of_packets(double rate) {
    return (StampRule){1 / rate, 0.5 / rate, 0.5 / rate};
}

/* A stamp that repeats the one before is no reset. */
StampRule stamps_of_recorder(double rate, double rounding) {
    return (StampRule){1 / rate, 0.5 / rate + rounding, 2 / rate + rounding};
}

StampRule stamps_of_computer(double rate) {
    static const double jitter_seconds = 0.1;
    static const double reset_seconds = 1;
    return (StampRule){1 / rate, fmax(jitter_seconds, 1.5 / rate), fmax(reset_seconds, 2 / rate)};
}

bool stamp_is_stray(const StampRule *rule, double due, const double *stamps, size_t count) {
    for (size_t i = 1; i < size_min(count, LASTING_STAMPS); i++) {
        if (stamp_is_on_time(rule, stamps[i] - due - (double)i * rule->period)) {
            return true;
        }
    }
    return false;
}

/* Sorts the values, of which there must be some. */
static double median_of(double *values, size_t count) {
    qsort(values, count, sizeof *values, compare_doubles);
    return values[count / 2];
}

/* Rounded stamps take steps of two sizes, and the rarer kind comes at even intervals, as leap years
 * do. Lost samples and jitter do not. Returns the difference between the two, or 0. */
static double find_rounding(const double *steps, size_t count, double usual) {
    enum { LEAST_LEAPS = 3 };
    OWNED double *values = NEW(double, count);
    size_t odd = 0;
    for (size_t i = 0; i < count; i++) {
        values[odd] = fabs(steps[i] - usual);
        odd += values[odd] > usual / 64;
    }
    const double rounding = odd >= LEAST_LEAPS ? median_of(values, odd) : 0;
    if (rounding == 0 || (usual > 0 && rounding > 1.125 * usual)) {
        return 0;
    }
    size_t intervals = 0;
    for (size_t i = 0, latest = SIZE_MAX; i < count; i++) {
        if (fabs(fabs(steps[i] - usual) - rounding) < rounding / 8) {
            values[intervals] = (double)(i - latest);
            intervals += latest != SIZE_MAX;
            latest = i;
        }
    }
    const double interval = intervals > 0 ? median_of(values, intervals) : 0;
    size_t even = 0;
    for (size_t i = 0; i < intervals; i++) {
        even += fabs(values[i] - interval) <= 1;
    }
    return even + 1 >= LEAST_LEAPS && 5 * even >= 4 * intervals ? rounding : 0;
}

/* The number with the fewest digits that is within this share of `rate`. */
static double roundest(double rate, double share) {
    for (int digits = 1; digits < DBL_DIG && isfinite(rate); digits++) {
        const double round_rate = strtod(intern_format("%.*g", digits, rate), NULL);
        if (fabs(round_rate - rate) <= share * rate) {
            return round_rate;
        }
    }
    return rate;
}

/* From the steps that are within `reach` of the usual one. Each run of them is as long as it seems,
 * give or take the unevenness of its two ends. */
static double mean_rate(const double *steps, size_t count, double usual, double reach) {
    static const double precision = 1e-9;
    double seconds = 0;
    double unevenness = 0;
    size_t taken = 0;
    for (size_t i = 0; i < count; i++) {
        if (fabs(steps[i] - usual) <= reach) {
            seconds += steps[i];
            unevenness = fmax(unevenness, fabs(steps[i] - usual));
            taken++;
        }
    }
    const double runs = (double)(count - taken + 1);
    return roundest((double)taken / seconds, fmax(sqrt(runs) * unevenness / seconds, precision));
}

StampEstimate stamps_estimate(const double *stamps, size_t count) {
    enum { ONE_IN = 20 };
    OWNED double *steps = NEW(double, count);
    OWNED double *sorted = NEW(double, count);
    size_t step_count = 0;
    for (size_t i = 1; i < count; i++) {
        steps[step_count] = sorted[step_count] = stamps[i] - stamps[i - 1];
        step_count += isfinite(steps[step_count]) != 0;
    }
    if (step_count == 0) {
        return (StampEstimate){.rate = NAN};
    }
    const double usual = median_of(sorted, step_count);
    const double rounding = find_rounding(steps, step_count, usual);
    if (rounding == 0 && sorted[step_count / ONE_IN] <= usual / 2) {
        double seconds = 0;
        for (size_t i = 0; i < step_count; i++) {
            seconds += steps[i];
        }
        return (StampEstimate){roundest((double)step_count / seconds, 1e-6), .jittery = true};
    }
    const double reach = fmax(1.125 * rounding, usual / 2);
    return (StampEstimate){mean_rate(steps, step_count, usual, reach), rounding};
}
