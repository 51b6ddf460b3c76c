#include "acquire/live/arrivals.h"

#include "base/memory.h"
#include "unit.h"

#include <gsl/gsl_randist.h>

/* A rig whose clock reads `start` at 50 s of ours. Its blocks take 1 ms and a random time more to
 * come, and those before `joined` come in a rush then. */
static Arrivals simulate(double start, double ppm, double joined, unsigned long seed) {
    Arrivals arrivals = {0};
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    gsl_rng_set(random, seed);
    for (int block = 0; block < 60000; block++) {
        const double elapsed = block / 100.0;
        const double sent = fmax(elapsed, joined + elapsed / 1000);
        arrivals_add(&arrivals, (Mark){1, start + elapsed * (1 + ppm / 1e6)},
                     50 + sent + 1e-3 + gsl_ran_exponential(random, 5e-3));
    }
    gsl_rng_free(random);
    return arrivals;
}

static double value_of(const Table *table, const char *name) {
    size_t column = 0;
    assert_true(table_has(table, name, &column));
    return table->columns[column].cells[0];
}

static void check_recovery(double joined) {
    OWNED_BY(arrivals_free) Arrivals reference = simulate(10, -20, joined, 1);
    OWNED_BY(arrivals_free) Arrivals other = simulate(7000, 30, joined, 2);
    OWNED_BY(table_free) Table table = {0};
    arrivals_tabulate(&other, &reference, "A", &table);
    assert_true(fabs(value_of(&table, "drift_ppm") + 50) < 0.5);
    assert_true(fabs(value_of(&table, "offset") - (10 - 7000)) < 1e-4);
    assert_true(other.clocks->count < 100);
}

static void recovers_offset_and_drift_through_jitter(void **state) {
    (void)state;
    check_recovery(0);
}

static void is_not_misled_by_a_backlog(void **state) {
    (void)state;
    check_recovery(480);
}

static void gives_nothing_for_a_backlog_alone(void **state) {
    (void)state;
    OWNED_BY(arrivals_free) Arrivals reference = simulate(10, 0, 0, 1);
    OWNED_BY(arrivals_free) Arrivals other = simulate(10, 0, 1000, 2);
    OWNED_BY(table_free) Table table = {0};
    arrivals_tabulate(&other, &reference, "A", &table);
    assert_true(cell_is_missing(value_of(&table, "offset")));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(recovers_offset_and_drift_through_jitter),
        cmocka_unit_test(is_not_misled_by_a_backlog),
        cmocka_unit_test(gives_nothing_for_a_backlog_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
