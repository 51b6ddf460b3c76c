#include "stats/shapiro.h"

#include "base/memory.h"
#include "stats/moments.h"
#include "stats/ranks.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_poly.h>

#define POLYNOMIAL(x, ...)                                                                         \
    gsl_poly_eval((const double[]){__VA_ARGS__}, COUNT_OF(((const double[]){__VA_ARGS__})), x)

/* The weights of the upper half of the ordered sample, from the greatest value inwards. They are
 * normal scores, with the outermost one or two corrected, scaled so that all squares sum to 1. */
static double *half_weights(size_t count) {
    size_t half = count / 2;
    double *weights = NEW(double, half);
    if (count == 3) {
        weights[0] = M_SQRT1_2;
        return weights;
    }
    double squares = 0;
    for (size_t i = 0; i < half; i++) {
        weights[i] = gsl_cdf_ugaussian_Qinv(((double)i + 0.625) / ((double)count + 0.25));
        squares += 2 * weights[i] * weights[i];
    }
    double u = 1 / sqrt((double)count);
    const double corrections[] = {
        POLYNOMIAL(u, 0, 0.221157, -0.147981, -2.071190, 4.434685, -2.706056),
        POLYNOMIAL(u, 0, 0.042981, -0.293762, -1.752461, 5.682633, -3.582633),
    };
    size_t corrected = count > 5 ? 2 : 1;
    double inner_squares = squares;
    double inner_share = 1;
    for (size_t i = 0; i < corrected; i++) {
        inner_squares -= 2 * weights[i] * weights[i];
        weights[i] = weights[i] / sqrt(squares) + corrections[i];
        inner_share -= 2 * weights[i] * weights[i];
    }
    for (size_t i = corrected; i < half; i++) {
        weights[i] *= sqrt(inner_share / inner_squares);
    }
    return weights;
}

/* Exact for three values; otherwise a transform of W is close to normal. */
static double p_of_w(double w, size_t count) {
    double n = (double)count;
    if (w >= 1) {
        return 1;
    }
    if (count == 3) {
        return fmax(0, 6 / M_PI * asin(sqrt(w)) - 2);
    }
    if (count <= 11) {
        double transformed = -log(POLYNOMIAL(n, -2.273, 0.459) - log1p(-w));
        double mean = POLYNOMIAL(n, 0.544, -0.39978, 0.025054, -0.0006714);
        double log_sd = POLYNOMIAL(n, 1.3822, -0.77857, 0.062767, -0.0020322);
        return gsl_cdf_gaussian_Q(transformed - mean, exp(log_sd));
    }
    double mean = POLYNOMIAL(log(n), -1.5861, -0.31082, -0.083751, 0.0038915);
    double log_sd = POLYNOMIAL(log(n), -0.4803, -0.082676, 0.0030302);
    return gsl_cdf_gaussian_Q(log1p(-w) - mean, exp(log_sd));
}

double shapiro_p(ShapiroWeights *kept, const double *values, size_t count) {
    Moments moments = moments_of(values, count);
    double variance = moments_variance(&moments);
    if (count < 3 || !(variance > 0)) {
        return NAN;
    }
    OWNED size_t *order = ranks_order(values, count);
    if (kept->count != count) {
        free(kept->weights);
        kept->count = count;
        kept->weights = half_weights(count);
    }
    const double *weights = kept->weights;
    double sum = 0;
    for (size_t i = 0; i < count / 2; i++) {
        sum += weights[i] * (values[order[count - 1 - i]] - values[order[i]]);
    }
    return p_of_w(sum * sum / (variance * (double)(count - 1)), count);
}
