#include "unit.h"

#include "base/memory.h"
#include "stats/deviates.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sort.h>
#include <gsl/gsl_statistics.h>

enum { VECTORS = 50000, DRAWS = VECTORS * DOUBLE_LANES };

static void functions_match_the_c_library(void **state) {
    (void)state;
    for (int i = -5000; i <= 5000; i++) {
        double x = i / 5000.0;
        double wide = exp(699 * x);
        assert_near(doubles_exp(doubles_of(699 * x))[0] / wide, 1, 1e-13);
        assert_near(doubles_log(doubles_of(wide))[1], log(wide), 1e-13 * fabs(log(wide)));
        assert_near(doubles_log(doubles_of(1.5 + x))[2], log(1.5 + x), 1e-13 * fabs(log(1.5 + x)));
        assert_near(doubles_sin(doubles_of(x * M_PI_2))[3], sin(x * M_PI_2), 1e-13);
    }
}

/* Kolmogorov's test at the 0.1% level, of values that have been through their own CDF. */
static void assert_uniform(double *values) {
    gsl_sort(values, 1, DRAWS);
    for (size_t i = 0; i < DRAWS; i++) {
        assert_near(values[i], ((double)i + 0.5) / DRAWS, 1.95 / sqrt(DRAWS));
    }
}

static void normal_deviates_are_normal_and_independent(void **state) {
    (void)state;
    OWNED double *first = NEW(double, DRAWS);
    OWNED double *second = NEW(double, DRAWS);
    OWNED double *sums = NEW(double, DRAWS);
    Deviates deviates;
    deviates_start(&deviates, 1, 0);
    deviates_normal(&deviates, (Doubles *)first, (Doubles *)second, VECTORS);
    for (size_t lag = 1; lag <= DOUBLE_LANES; lag++) {
        assert_near(gsl_stats_correlation(first, 1, first + lag, 1, DRAWS - lag), 0, 0.01);
    }
    for (size_t i = 0; i < DRAWS; i++) {
        sums[i] = gsl_cdf_ugaussian_P((first[i] + second[i]) * M_SQRT1_2);
        first[i] = gsl_cdf_ugaussian_P(first[i]);
        second[i] = gsl_cdf_ugaussian_P(second[i]);
    }
    assert_uniform(first);
    assert_uniform(second);
    assert_uniform(sums);
}

static void inverse_beta_deviates_follow_the_beta_distribution(void **state) {
    (void)state;
    OWNED double *values = NEW(double, DRAWS);
    Deviates deviates;
    deviates_start(&deviates, 2, 7);
    for (size_t i = 0; i < VECTORS; i++) {
        ((Doubles *)values)[i] = 1 / deviates_inverse_beta(&deviates, 4.5);
    }
    for (size_t i = 0; i < DRAWS; i++) {
        values[i] = gsl_cdf_beta_P(values[i], 4.5, 0.5);
    }
    assert_uniform(values);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(functions_match_the_c_library),
        cmocka_unit_test(normal_deviates_are_normal_and_independent),
        cmocka_unit_test(inverse_beta_deviates_follow_the_beta_distribution),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
