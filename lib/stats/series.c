#include "stats/series.h"

#include "base/memory.h"
#include "base/simd.h"

#include <math.h>
#include <string.h>

/* Two vectors at a time, so that one addition need not wait for the last. */
enum { STEP = 2 * DOUBLE_LANES };

#define AT(values, i) (*(const Doubles *)((values) + (i)))

VECTOR_INLINE double total(Doubles lanes) {
    return (lanes[0] + lanes[1]) + (lanes[2] + lanes[3]);
}

VECTORISED static double sum_about(const double *values, size_t count, double origin) {
    Doubles even = {0};
    Doubles odd = {0};
    size_t i = 0;
    for (; i + STEP <= count; i += STEP) {
        even += AT(values, i) - origin;
        odd += AT(values, i + DOUBLE_LANES) - origin;
    }
    double sum = total(even + odd);
    for (; i < count; i++) {
        sum += values[i] - origin;
    }
    return sum;
}

double series_sum(const double *values, size_t count) {
    return sum_about(values, count, 0);
}

VECTORISED double series_dot(const double *a, const double *b, size_t count) {
    Doubles even = {0};
    Doubles odd = {0};
    size_t i = 0;
    for (; i + STEP <= count; i += STEP) {
        even += AT(a, i) * AT(b, i);
        odd += AT(a, i + DOUBLE_LANES) * AT(b, i + DOUBLE_LANES);
    }
    double sum = total(even + odd);
    for (; i < count; i++) {
        sum += a[i] * b[i];
    }
    return sum;
}

VECTORISED void series_add(double *values, double weight, const double *other, size_t count) {
    size_t i = 0;
    for (; i + DOUBLE_LANES <= count; i += DOUBLE_LANES) {
        *(Doubles *)(values + i) += weight * AT(other, i);
    }
    for (; i < count; i++) {
        values[i] += weight * other[i];
    }
}

VECTORISED static void scale_and_offset(double *values, double factor, double offset,
                                        size_t count) {
    size_t i = 0;
    for (; i + DOUBLE_LANES <= count; i += DOUBLE_LANES) {
        *(Doubles *)(values + i) = AT(values, i) * factor + offset;
    }
    for (; i < count; i++) {
        values[i] = values[i] * factor + offset;
    }
}

void series_scale(double *values, double factor, size_t count) {
    scale_and_offset(values, factor, 0, count);
}

double series_centre(double *values, size_t count) {
    if (count == 0) {
        return NAN;
    }
    double mean = values[0] + sum_about(values, count, values[0]) / (double)count;
    scale_and_offset(values, 1, -mean, count);
    return mean;
}

double series_normalise(double *values, size_t count) {
    double squares = series_dot(values, values, count);
    if (squares > 0) {
        series_scale(values, 1 / sqrt(squares), count);
    }
    return squares;
}

double *series_copy(const double *values, size_t count) {
    return memcpy(NEW(double, count), values, count * sizeof *values);
}
