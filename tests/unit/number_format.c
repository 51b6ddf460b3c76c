#include "unit.h"

#include "base/number.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void check_text(double value, const char *expected) {
    char text[NUMBER_TEXT_SIZE];
    assert_int_equal(number_format(value, text), strlen(expected));
    assert_string_equal(text, expected);
}

/* It reads back exactly, and is no longer than the shortest that printf can make do so. */
static void check_against_printf(double value) {
    char text[NUMBER_TEXT_SIZE];
    char reference[DBL_MAX_10_EXP + NUMBER_TEXT_SIZE];
    size_t size = number_format(value, text);
    assert_true(strtod(text, NULL) == value);
    int digits = 15;
    do {
        snprintf(reference, sizeof reference, "%.*g", digits++, value);
    } while (strtod(reference, NULL) != value);
    assert_true(size <= strlen(reference));
}

static void writes_familiar_numbers(void **state) {
    (void)state;
    check_text(0, "0");
    check_text(-0.0, "-0");
    check_text(100, "100");
    check_text(-12.5, "-12.5");
    check_text(0.1, "0.1");
    check_text(0.1 + 0.2, "0.30000000000000004");
    check_text(1.0 / 3, "0.3333333333333333");
    check_text(0.0001, "0.0001");
    check_text(0.00001, "1e-05");
    check_text(-1.25e-11, "-1.25e-11");
    check_text(999999999999999, "999999999999999");
    check_text(1e15, "1e+15");
    check_text(-DBL_MAX, "-1.7976931348623157e+308");
    check_text(-INFINITY, "-inf");
}

static void reads_back_around_powers(void **state) {
    (void)state;
    for (int power = -60; power <= 60; power++) {
        for (int base = 2; base <= 10; base += 8) {
            double value = pow(base, power);
            check_against_printf(value);
            check_against_printf(nextafter(value, 0));
            check_against_printf(nextafter(value, INFINITY));
        }
    }
}

static void reads_back_at_random(void **state) {
    (void)state;
    unsigned short seed[] = {1, 2, 3};
    for (int i = 0; i < 100000; i++) {
        double share = erand48(seed) + ldexp(erand48(seed), -48);
        check_against_printf(-share * pow(10, i % 34 - 16));
        check_against_printf(floor(share * 1e6) / pow(10, i % 20));
        check_against_printf((float)share * 1000.0F);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(writes_familiar_numbers),
        cmocka_unit_test(reads_back_around_powers),
        cmocka_unit_test(reads_back_at_random),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
