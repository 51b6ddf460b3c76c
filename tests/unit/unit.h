/* cmocka, after the headers that it needs. */
#pragma once

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* cmocka's own comparison is in single precision, and lets NaN pass. */
#define assert_near(actual, expected, tolerance)                                                   \
    check_near(actual, expected, tolerance, __FILE__, __LINE__)

static inline void check_near(double actual, double expected, double tolerance, const char *file,
                              int line) {
    if (!(fabs(actual - expected) <= tolerance)) {
        print_error("%.17g is not %.17g within %g\n", actual, expected, tolerance);
        _fail(file, line);
    }
}
