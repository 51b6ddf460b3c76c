#include "unit.h"

#include "learn/engram/codes.h"

/* Each stimulus has the cells of the one before, moved along by `SHIFT`. */
static void dot_products_are_the_shared_fractions_of_cells(void **state) {
    (void)state;
    enum { SHIFT = 7 };
    int cells[KENYON_CELLS];
    for (int i = 0; i < KENYON_CELLS; i++) {
        cells[i] = i / CODE_CELLS * SHIFT + i % CODE_CELLS;
    }
    Pattern codes[MAX_STIMULI];
    codes_of_cells(codes, MAX_STIMULI, cells);
    for (int i = 0; i < MAX_STIMULI; i++) {
        for (int j = 0; j <= i; j++) {
            double shared = fmax(0, CODE_CELLS - (i - j) * SHIFT);
            assert_near(pattern_dot(&codes[i], &codes[j]), shared / CODE_CELLS, 1e-14);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dot_products_are_the_shared_fractions_of_cells),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
