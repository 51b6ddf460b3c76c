#include "unit.h"

#include "base/memory.h"
#include "formats/live/drift.h"

static void a_marker_falls_on_its_sample_however_many_have_come_since(void **state) {
    (void)state;
    enum { MARKED = 1000, MOST_LATER = 150 };
    const double true_rates[] = {93, 100, 104};
    for (size_t r = 0; r < COUNT_OF(true_rates); r++) {
        Drift drift = {.rate = 100};
        for (int i = 0; i <= MARKED + MOST_LATER; i++) {
            drift_add(&drift, &(double){i / true_rates[r]}, 1);
            if (i >= MARKED) {
                assert_near(drift_place(&drift, MARKED / true_rates[r]), MARKED / drift.rate, 1e-9);
            }
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_marker_falls_on_its_sample_however_many_have_come_since),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
