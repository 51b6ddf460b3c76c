#include "stats/correlation.h"

#include "base/memory.h"
#include "stats/ranks.h"
#include "stats/shift.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sf_gamma.h>
#include <stdbool.h>
#include <string.h>

enum { MOST_FOR_EXACT = 9 };

/* A series left with less than this share of its variance is a combination of the controls. */
static const double COLLINEAR = 1e-20;

/* Sums of squares and products of x and y about their fit to the controls. */
typedef struct {
    double x_mean;
    double y_mean;
    double xx;
    double xy;
    double yy;
    double df;
} Scatter;

static double dot(const double *a, const double *b, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += a[i] * b[i];
    }
    return sum;
}

/* Returns the mean that it has subtracted. */
static double centre(double *series, size_t count) {
    Moments moments = moments_of(series, count);
    double mean = moments_mean(&moments);
    for (size_t i = 0; i < count; i++) {
        series[i] -= mean;
    }
    return mean;
}

/* Subtracts from `series` its projection on `control`, whose sum of squares is given. */
static void remove_projection(double *series, const double *control, double squares, size_t count) {
    double weight = dot(series, control, count) / squares;
    double before = 0;
    double after = 0;
    for (size_t i = 0; i < count; i++) {
        before += series[i] * series[i];
        series[i] -= weight * control[i];
        after += series[i] * series[i];
    }
    if (after < COLLINEAR * before) {
        memset(series, 0, count * sizeof *series);
    }
}

/* Leaves x and y as their residuals, by the modified Gram-Schmidt process. A control that is
 * constant, or follows from the others, costs no degree of freedom. */
static Scatter residualise(Observations data) {
    size_t count = data.count;
    double *x = data.values;
    double *y = x + count;
    Scatter scatter = {
        .x_mean = centre(x, count), .y_mean = centre(y, count), .df = (double)count - 2};
    for (size_t i = 0; i < data.control_count; i++) {
        centre(x + (2 + i) * count, count);
    }
    for (size_t last = data.control_count + 1; last >= 2; last--) {
        const double *control = x + last * count;
        double squares = dot(control, control, count);
        if (squares > 0) {
            scatter.df--;
            for (size_t i = 0; i < last; i++) {
                remove_projection(x + i * count, control, squares, count);
            }
        }
    }
    scatter.xx = dot(x, x, count);
    scatter.xy = dot(x, y, count);
    scatter.yy = dot(y, y, count);
    return scatter;
}

static double pearson(const Scatter *scatter) {
    double slope = scatter->xy / scatter->xx;
    double r = slope * sqrt(scatter->xx / scatter->yy);
    if (isinf(scatter->yy)) {
        return NAN;
    }
    return fabs(r) > 1 ? copysign(1, r) : r;
}

static Correlation regress(const Scatter *scatter, size_t count) {
    double slope = scatter->xy / scatter->xx;
    double noise = fmax(0, scatter->yy - slope * scatter->xy) / scatter->df;
    double leverage = 1 / (double)count + scatter->x_mean * scatter->x_mean / scatter->xx;
    double r = pearson(scatter);
    return (Correlation){
        .slope = {slope, sqrt(noise / scatter->xx), scatter->df},
        .intercept = {scatter->y_mean - slope * scatter->x_mean, sqrt(noise * leverage),
                      scatter->df},
        .r2 = r * r,
        .p_shift = NAN,
    };
}

Correlation correlation_of(Observations observations, CorrelationMethod method, size_t reach) {
    size_t count = observations.count;
    bool ranked = method == CORRELATION_SPEARMAN;
    size_t ranked_series = ranked ? 2 + observations.control_count : 0;
    OWNED double *ranks = NEW(double, ranked_series *count);
    for (size_t i = 0; i < ranked_series; i++) {
        ranks_assign(observations.values + i * count, count, ranks + i * count);
    }
    Scatter scatter = residualise(observations);
    Correlation result = regress(&scatter, count);

    bool reranked = ranked && observations.control_count == 0;
    if (reach && reranked) {
        result.p_shift = shift_p_spearman(ranks, ranks + count, count, reach);
    }
    if (ranked) {
        observations.values = ranks;
        scatter = residualise(observations);
    }
    if (reach && !reranked) {
        const double *x = observations.values;
        result.p_shift = shift_p_pearson(x, x + count, count, reach);
    }

    double rho = result.rho = pearson(&scatter);
    result.p_independent =
        student_p((Estimate){rho, sqrt((1 - rho) * (1 + rho) / scatter.df), scatter.df});
    /* Bonett and Wright's (2000) variance for ranks. */
    double z_variance = (ranked ? 1 + rho * rho / 2 : 1) / (scatter.df - 1);
    result.z_error = scatter.df > 1 ? sqrt(z_variance) : NAN;
    return result;
}

/* The number of orders of y in which `sum` plus its products with x is at least `bound` from zero.
 * Centred ranks are multiples of a half, so the sums are exact. */
static size_t orders_attaining(const double *x, double *y, size_t count, double sum, double bound) {
    if (count == 1) {
        return fabs(sum + x[0] * y[0]) >= bound;
    }
    size_t orders = 0;
    for (size_t i = 0; i < count; i++) {
        double chosen = y[i];
        y[i] = y[0];
        orders += orders_attaining(x + 1, y + 1, count - 1, sum + x[0] * chosen, bound);
        y[i] = chosen;
    }
    return orders;
}

double correlation_exact_p(Observations observations) {
    size_t count = observations.count;
    if (count == 0 || count > MOST_FOR_EXACT || observations.control_count > 0) {
        return NAN;
    }
    double x[MOST_FOR_EXACT];
    double y[MOST_FOR_EXACT];
    ranks_assign(observations.values, count, x);
    ranks_assign(observations.values + count, count, y);
    centre(x, count);
    centre(y, count);
    size_t orders = orders_attaining(x, y, count, 0, fabs(dot(x, y, count)));
    return (double)orders / gsl_sf_fact((unsigned)count);
}

Interval correlation_interval(const Correlation *correlation, double confidence) {
    double z = atanh(correlation->rho);
    double margin = correlation->z_error * gsl_cdf_ugaussian_Qinv((1 - confidence) / 2);
    return (Interval){tanh(z - margin), tanh(z + margin)};
}
