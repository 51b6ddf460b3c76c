#include "stats/shift.h"

#include "base/memory.h"
#include "base/scalar.h"
#include "base/simd.h"
#include "stats/moments.h"
#include "stats/ranks.h"

#include <complex.h>
#include <fftw3.h>
#include <string.h>

/* Correlations this close count as equal, so that rounding cannot break a tie in favour of a small
 * p. It is also the share of y's variance below which a stretch counts as constant. */
static const double ROUNDING = 1e-9;

size_t shift_reach(size_t count, size_t wanted) {
    size_t reach = wanted ? wanted : size_max(count / 10, SHIFT_LEAST_REACH);
    return count >= 4 * (reach + 1) ? reach : 0;
}

/* `rho` is in order of shift. A shift whose correlation is undefined counts against the effect. */
static double p_from_correlations(const double *rho, size_t reach) {
    if (isnan(rho[reach])) {
        return NAN;
    }
    size_t attained = 0;
    for (size_t i = 0; i <= 2 * reach; i++) {
        attained += !(fabs(rho[i]) < fabs(rho[reach]) - ROUNDING);
    }
    return fmin(1, (double)attained / (double)(reach + 1));
}

/* Gives mean 0 and a sum of squares of 1, or NANs when the values are equal. */
static void standardise(const double *values, size_t count, double *result) {
    Moments moments = moments_of(values, count);
    double mean = moments_mean(&moments);
    double scale = 1 / sqrt(moments_variance(&moments) * (double)(count - 1));
    for (size_t i = 0; i < count; i++) {
        result[i] = (values[i] - mean) * scale;
    }
}

/* Replaces b[s] by the sum over i of a[i] b[i + s], wrapping round, and spoils a. Both have room
 * for size + 2 values. Unaligned plans do not depend on where the arrays happen to lie. */
static void cross_correlate(double *a, double *b, size_t size) {
    const unsigned flags = FFTW_ESTIMATE | FFTW_UNALIGNED;
    fftw_complex *a_spectrum = (fftw_complex *)a;
    fftw_complex *b_spectrum = (fftw_complex *)b;
    fftw_plan forward = fftw_plan_dft_r2c_1d((int)size, a, a_spectrum, flags);
    fftw_plan backward = fftw_plan_dft_c2r_1d((int)size, b_spectrum, b, flags);
    fftw_execute(forward);
    fftw_execute_dft_r2c(forward, b, b_spectrum);
    for (size_t i = 0; i <= size / 2; i++) {
        b_spectrum[i] *= conj(a_spectrum[i]) / (double)size;
    }
    fftw_execute(backward);
    fftw_destroy_plan(forward);
    fftw_destroy_plan(backward);
}

double shift_p_pearson(const double *x, const double *y, size_t count, size_t reach) {
    size_t length = count - 2 * reach;
    size_t size = 2;
    while (size < count) {
        size *= 2;
    }
    OWNED double *middle = NEW(double, size + 2);
    OWNED double *rho = NEW(double, size + 2);
    OWNED double *series = NEW(double, count + 1);
    standardise(x + reach, length, middle);
    standardise(y, count, series);
    memcpy(rho, series, count * sizeof *rho);
    cross_correlate(middle, rho, size);

    double sum = 0;
    double squares = 0;
    for (size_t i = 0; i < length; i++) {
        sum += series[i];
        squares += series[i] * series[i];
    }
    for (size_t start = 0; start <= 2 * reach; start++) {
        double spread = squares - sum * sum / (double)length;
        rho[start] = spread > ROUNDING ? rho[start] / sqrt(spread) : NAN;
        double leaving = series[start];
        double entering = series[start + length];
        sum += entering - leaving;
        squares += entering * entering - leaving * leaving;
    }
    return p_from_correlations(rho, reach);
}

/* A value's score is the number of values in the stretch below it less the number above it: twice
 * its rank there, centred. This takes one value out of the stretch and puts another in; a NAN
 * stands for none. The arrays are padded to whole vectors. */
VECTORISED static void exchange(const float *values, int32_t *scores, size_t count, float leaving,
                                float entering) {
    for (size_t i = 0; i < count; i += FLOAT_LANES) {
        Floats value = *(const Floats *)(values + i);
        /* A true comparison is -1. */
        *(Ints *)(scores + i) +=
            (value < entering) - (value > entering) - (value < leaving) + (value > leaving);
    }
}

/* `middle` is standardised, and the scores have mean 0. */
VECTORISED static double correlate_scores(const double *middle, const int32_t *scores,
                                          size_t length) {
    Doubles products = {0};
    Doubles squares = {0};
    size_t i = 0;
    for (; i + DOUBLE_LANES <= length; i += DOUBLE_LANES) {
        Doubles score = {scores[i], scores[i + 1], scores[i + 2], scores[i + 3]};
        products += *(const Doubles *)(middle + i) * score;
        squares += score * score;
    }
    for (; i < length; i++) {
        products[0] += middle[i] * scores[i];
        squares[0] += (double)scores[i] * scores[i];
    }
    return (products[0] + products[1] + products[2] + products[3]) /
           sqrt(squares[0] + squares[1] + squares[2] + squares[3]);
}

double shift_p_spearman(const double *x_ranks, const double *y_ranks, size_t count, size_t reach) {
    if (count > SHIFT_MOST_RERANKED) {
        return shift_p_pearson(x_ranks, y_ranks, count, reach);
    }
    size_t length = count - 2 * reach;
    OWNED double *middle = NEW(double, length);
    ranks_assign(x_ranks + reach, length, middle);
    standardise(middle, length, middle);

    OWNED float *values = NEW(float, count + FLOAT_LANES);
    OWNED int32_t *scores = NEW(int32_t, count + FLOAT_LANES);
    for (size_t i = 0; i < count; i++) {
        values[i] = (float)y_ranks[i];
        scores[i] = (int32_t)(2 * y_ranks[i] - (double)(count + 1));
    }
    for (size_t i = length; i < count; i++) {
        exchange(values, scores, count, values[i], NAN);
    }
    OWNED double *rho = NEW(double, 2 * reach + 1);
    for (size_t start = 0; start <= 2 * reach; start++) {
        rho[start] = correlate_scores(middle, scores + start, length);
        exchange(values, scores, count, values[start], values[start + length]);
    }
    return p_from_correlations(rho, reach);
}
