#include "stats/significance.h"

#include "base/memory.h"
#include "stats/ranks.h"

#include <math.h>

void significance_holm(const double *p, size_t count, double *adjusted) {
    size_t tests = 0;
    for (size_t i = 0; i < count; i++) {
        tests += isnan(p[i]) ? 0 : 1;
        adjusted[i] = isnan(p[i]) ? INFINITY : p[i];
    }
    OWNED size_t *order = ranks_order(adjusted, count);
    double highest = 0;
    for (size_t i = 0; i < tests; i++) {
        highest = fmax(highest, (double)(tests - i) * p[order[i]]);
        adjusted[order[i]] = fmin(1, highest);
    }
    for (size_t i = tests; i < count; i++) {
        adjusted[order[i]] = NAN;
    }
}

const char *significance_stars(double p) {
    static const char *const stars[] = {"ns", "*", "**", "***", "****"};
    return stars[(p <= SIGNIFICANCE_LEVEL) + (p <= 0.01) + (p <= 0.001) + (p <= 0.0001)];
}
