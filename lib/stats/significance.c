#include "stats/significance.h"

#include "base/memory.h"
#include "stats/ranks.h"

#include <math.h>

/* The tests from the least p up, for the caller to free. Every `adjusted` becomes NAN. */
static size_t *order_tests(const double *p, size_t count, double *adjusted, size_t *tests) {
    *tests = 0;
    for (size_t i = 0; i < count; i++) {
        *tests += isnan(p[i]) ? 0 : 1;
        adjusted[i] = isnan(p[i]) ? INFINITY : p[i];
    }
    size_t *order = ranks_order(adjusted, count);
    for (size_t i = 0; i < count; i++) {
        adjusted[i] = NAN;
    }
    return order;
}

void significance_holm(const double *p, size_t count, double *adjusted) {
    size_t tests;
    OWNED size_t *order = order_tests(p, count, adjusted, &tests);
    double highest = 0;
    for (size_t i = 0; i < tests; i++) {
        highest = fmax(highest, (double)(tests - i) * p[order[i]]);
        adjusted[order[i]] = fmin(1, highest);
    }
}

void significance_fdr(const double *p, size_t count, double *adjusted) {
    size_t tests;
    OWNED size_t *order = order_tests(p, count, adjusted, &tests);
    double lowest = 1;
    for (size_t i = tests; i-- > 0;) {
        lowest = adjusted[order[i]] = fmin(lowest, p[order[i]] * (double)tests / (double)(i + 1));
    }
}

const char *significance_stars(double p) {
    static const char *const stars[] = {"ns", "*", "**", "***", "****"};
    return stars[(p <= SIGNIFICANCE_LEVEL) + (p <= 0.01) + (p <= 0.001) + (p <= 0.0001)];
}
