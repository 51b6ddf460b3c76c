#include "stats/correlation.h"

#include "base/memory.h"
#include "stats/series.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sf_gamma.h>
#include <string.h>

enum { MOST_FOR_EXACT = 9 };

/* A series left with less than this share of its variance is a combination of the controls. */
static const double COLLINEAR = 1e-20;

/* Takes a centred series, and returns the sum of squares that is left. */
static double remove_controls(const Basis *controls, double *series) {
    double removed = controls->rank > 1 ? basis_remove(controls, series) : 0;
    double left = series_dot(series, series, controls->count);
    if (left >= COLLINEAR * removed) {
        return left;
    }
    memset(series, 0, controls->count * sizeof *series);
    return 0;
}

Regression regression_of(const Design *design) {
    Regression regression = {.controls = basis_of_controls(design),
                             .x = series_copy(design->x, design->count)};
    regression.x_mean = series_centre(regression.x, design->count);
    regression.xx = remove_controls(&regression.controls, regression.x);
    regression.df = (double)design->count - (double)regression.controls.rank - 1;
    return regression;
}

Correlation regression_fit(const Regression *regression, double *y) {
    size_t count = regression->controls.count;
    double y_mean = series_centre(y, count);
    double yy = remove_controls(&regression->controls, y);
    double xy = series_dot(regression->x, y, count);
    double xx = regression->xx;
    double slope = xy / xx;
    double rho = isinf(yy) ? NAN : slope * sqrt(xx / yy);
    double noise = fmax(0, yy - slope * xy) / regression->df;
    double leverage = 1 / (double)count + regression->x_mean * regression->x_mean / xx;
    return (Correlation){
        .rho = fabs(rho) > 1 ? copysign(1, rho) : rho,
        .yy = yy,
        .slope = {slope, sqrt(noise / xx), regression->df},
        .intercept = {y_mean - slope * regression->x_mean, sqrt(noise * leverage), regression->df},
    };
}

void regression_free(Regression *regression) {
    basis_free(&regression->controls);
    free(regression->x);
}

double correlation_p(const Correlation *correlation) {
    double rho = correlation->rho;
    double df = correlation->slope.df;
    return student_p((Estimate){rho, sqrt((1 - rho) * (1 + rho) / df), df});
}

Interval correlation_interval(const Correlation *correlation, bool ranked, double confidence) {
    double rho = correlation->rho;
    double df = correlation->slope.df;
    /* Bonett and Wright's (2000) variance for ranks. */
    double variance = df > 1 ? (ranked ? 1 + rho * rho / 2 : 1) / (df - 1) : NAN;
    double margin = sqrt(variance) * gsl_cdf_ugaussian_Qinv((1 - confidence) / 2);
    return (Interval){tanh(atanh(rho) - margin), tanh(atanh(rho) + margin)};
}

/* The number of orders of y in which `sum` plus its products with x is at least `bound` from zero.
 */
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

double correlation_exact_p(const Regression *ranks, double *y) {
    size_t count = ranks->controls.count;
    if (count == 0 || count > MOST_FOR_EXACT || ranks->controls.rank > 1) {
        return NAN;
    }
    const double rounding = 1e-9;
    double bound = fabs(series_dot(ranks->x, y, count)) - rounding;
    return (double)orders_attaining(ranks->x, y, count, 0, bound) / gsl_sf_fact((unsigned)count);
}
