#include "stats/ranks.h"

#include "base/memory.h"
#include "stats/random.h"
#include "unit.h"

#include <gsl/gsl_randist.h>

/* Ties, both zeros, both signs, infinities, and magnitudes near and far. */
static double awkward_value(gsl_rng *rng) {
    const double special[] = {0.0, -0.0, 1, -1, INFINITY, -INFINITY, 5e-324};
    switch (gsl_rng_uniform_int(rng, 3)) {
    case 0:
        return special[gsl_rng_uniform_int(rng, COUNT_OF(special))];
    case 1:
        return 1 + 1e-14 * gsl_ran_ugaussian(rng);
    default:
        return gsl_ran_ugaussian(rng) * exp(gsl_ran_flat(rng, -300, 300));
    }
}

static void check_against_counting(const double *values, size_t count) {
    OWNED double *ranks = NEW(double, count);
    OWNED size_t *order = ranks_order(values, count);
    double ties = ranks_assign(values, count, ranks);
    for (size_t i = 0; i < count; i++) {
        size_t below = 0;
        size_t equal = 0;
        size_t equal_before = 0;
        for (size_t j = 0; j < count; j++) {
            below += values[j] < values[i];
            equal += values[j] == values[i];
            equal_before += values[j] == values[i] && j < i;
        }
        assert_near(ranks[i], (double)below + (double)(equal + 1) / 2, 0);
        assert_int_equal(order[below + equal_before], i);
        ties -= (double)(equal * equal - 1);
    }
    assert_near(ties, 0, 0);
}

static void ranks_and_order_agree_with_counting(void **state) {
    (void)state;
    gsl_rng *rng = random_new(1, 0);
    for (size_t count = 0; count < 3000; count += 1 + count / 3) {
        OWNED double *values = NEW(double, count);
        for (size_t i = 0; i < count; i++) {
            values[i] = awkward_value(rng);
        }
        check_against_counting(values, count);
    }
    gsl_rng_free(rng);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(ranks_and_order_agree_with_counting)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
