#include "stats/shift.h"

#include "base/memory.h"
#include "base/scalar.h"
#include "base/simd_math.h"
#include "stats/series.h"

#include <fftw3.h>
#include <math.h>
#include <string.h>

enum {
    VECTORS_AT_ONCE = 11, /* enough for the fewest shifts, and to keep the multipliers busy */
    SHIFTS_AT_ONCE = VECTORS_AT_ONCE * DOUBLE_LANES,
    MOST_SUMMED_SHIFTS = 2 * SHIFTS_AT_ONCE, /* past this, the Fourier transform is quicker */
};

/* Correlations this close count as equal, so that rounding cannot break a tie in favour of a small
 * p. It is also the share of y's variance below which a stretch counts as constant. */
static const double ROUNDING = 1e-9;

size_t shift_reach(size_t count, size_t wanted) {
    size_t reach = wanted ? wanted : size_max(count / 10, SHIFT_LEAST_REACH);
    return count >= 4 * (reach + 1) ? reach : 0;
}

size_t shifts_attaining(const double *rho, size_t reach) {
    double bound = fabs(rho[reach]) - ROUNDING;
    size_t attained = 0;
    for (size_t i = 0; i <= 2 * reach; i++) {
        attained += !(fabs(rho[i]) < bound); /* an undefined one counts against the effect */
    }
    return attained;
}

double shift_p(const double *rho, size_t reach) {
    return fmin(1, (double)shifts_attaining(rho, reach) / (double)(reach + 1));
}

typedef struct {
    fftw_plan forward;
    fftw_plan backward;
} Plans;

/* Planning costs as much as many transforms, so each power of two is planned once. */
static const Plans *plans_for(const Shifter *shifter) {
    static Plans kept[64];
    Plans *plans = &kept[__builtin_ctzll(shifter->size)];
    if (!plans->forward) {
        fftw_complex *spectrum = (fftw_complex *)shifter->spectrum;
        int size = (int)shifter->size;
        plans->forward = fftw_plan_dft_r2c_1d(size, shifter->padded, spectrum, FFTW_ESTIMATE);
        plans->backward = fftw_plan_dft_c2r_1d(size, spectrum, shifter->padded, FFTW_ESTIMATE);
    }
    return plans;
}

static void transform(Shifter *shifter, const double *values, size_t count, double *spectrum) {
    const Plans *plans = plans_for(shifter);
    memcpy(shifter->padded, values, count * sizeof *values);
    memset(shifter->padded + count, 0, (shifter->size - count) * sizeof *values);
    fftw_execute_dft_r2c(plans->forward, shifter->padded, (fftw_complex *)spectrum);
}

Shifter shifter_of(const double *middle, size_t count, size_t reach) {
    Shifter shifter = {
        .count = count, .reach = reach, .rho = NEW(double, 2 * reach + SHIFTS_AT_ONCE)};
    size_t length = count - 2 * reach;
    if (2 * reach + 1 <= MOST_SUMMED_SHIFTS) {
        shifter.middle = series_copy(middle, length);
        shifter.padded = NEW(double, count + SHIFTS_AT_ONCE);
        return shifter;
    }
    shifter.size = 2;
    while (shifter.size < count) {
        shifter.size *= 2;
    }
    shifter.padded = NEW_ALIGNED(double, shifter.size);
    shifter.middle = NEW_ALIGNED(double, shifter.size + DOUBLE_LANES);
    shifter.spectrum = NEW_ALIGNED(double, shifter.size + DOUBLE_LANES);
    transform(&shifter, middle, length, shifter.middle);
    series_scale(shifter.middle, 1 / (double)shifter.size, shifter.size + 2);
    return shifter;
}

VECTORISED static void sum_products(const double *middle, size_t length, const double *y,
                                    double *products) {
    Doubles sums[VECTORS_AT_ONCE] = {0};
    for (size_t i = 0; i < length; i++) {
#pragma GCC unroll VECTORS_AT_ONCE
        for (size_t v = 0; v < VECTORS_AT_ONCE; v++) {
            sums[v] += middle[i] * *(const Doubles *)(y + i + v * DOUBLE_LANES);
        }
    }
#pragma GCC unroll VECTORS_AT_ONCE
    for (size_t v = 0; v < VECTORS_AT_ONCE; v++) {
        *(Doubles *)(products + v * DOUBLE_LANES) = sums[v];
    }
}

/* Multiplies each complex number of `spectrum` by the conjugate of that of `other`. */
VECTORISED static void multiply_by_conjugate(double *spectrum, const double *other, size_t count) {
    for (size_t i = 0; i < count; i += DOUBLE_LANES) {
        Doubles a = *(Doubles *)(spectrum + i);
        Doubles b = *(const Doubles *)(other + i);
        *(Doubles *)(spectrum + i) =
            a * __builtin_shufflevector(b, b, 0, 0, 2, 2) +
            __builtin_shufflevector(a, -a, 1, 4, 3, 6) * __builtin_shufflevector(b, b, 1, 1, 3, 3);
    }
}

/* Sets rho[s] to the sum over i of middle[i] y[i + s]. */
static void cross_correlate(Shifter *shifter, const double *y) {
    size_t shifts = 2 * shifter->reach + 1;
    if (shifter->size) {
        transform(shifter, y, shifter->count, shifter->spectrum);
        multiply_by_conjugate(shifter->spectrum, shifter->middle, shifter->size + 2);
        fftw_execute_dft_c2r(plans_for(shifter)->backward, (fftw_complex *)shifter->spectrum,
                             shifter->padded);
        memcpy(shifter->rho, shifter->padded, shifts * sizeof *y);
        return;
    }
    memcpy(shifter->padded, y, shifter->count * sizeof *y);
    for (size_t first = 0; first < shifts; first += SHIFTS_AT_ONCE) {
        sum_products(shifter->middle, shifter->count - 2 * shifter->reach, shifter->padded + first,
                     shifter->rho + first);
    }
}

/* Both arrays have room for whole vectors. */
VECTORISED static void divide_by_roots(double *values, const double *squares, size_t count) {
    for (size_t i = 0; i < count; i += DOUBLE_LANES) {
        *(Doubles *)(values + i) /= doubles_sqrt(*(const Doubles *)(squares + i));
    }
}

const double *shifter_correlate(Shifter *shifter, const double *y) {
    size_t reach = shifter->reach;
    size_t length = shifter->count - 2 * reach;
    cross_correlate(shifter, y);
    double sum = series_sum(y, length);
    double squares = series_dot(y, y, length);
    double least = ROUNDING * (squares + series_dot(y + length, y + length, 2 * reach));
    double share = 1 / (double)length;
    double *spreads = shifter->padded;
    for (size_t start = 0; start <= 2 * reach; start++) {
        double spread = squares - sum * sum * share;
        spreads[start] = spread > least ? spread : NAN;
        double entering = start < 2 * reach ? y[start + length] : 0;
        sum += entering - y[start];
        squares += entering * entering - y[start] * y[start];
    }
    divide_by_roots(shifter->rho, spreads, 2 * reach + 1);
    return shifter->rho;
}

void shifter_free(Shifter *shifter) {
    free(shifter->middle);
    free(shifter->padded);
    free(shifter->spectrum);
    free(shifter->rho);
}
