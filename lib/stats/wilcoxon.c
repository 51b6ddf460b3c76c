#include "stats/wilcoxon.h"

#include "base/memory.h"
#include "base/scalar.h"
#include "stats/ranks.h"
#include "stats/series.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sf_gamma.h>
#include <math.h>
#include <string.h>

enum { MOST_FOR_EXACT = 50 };

/* In how many ways each sum of ranks can arise. Sums are doubled, which makes the half ranks of
 * ties whole. Each of these returns distribution_size(count) numbers, for the caller to free. */
static size_t distribution_size(size_t count) {
    return count * (count + 1) + 1;
}

static double *sums_of_any_subset(const double *ranks, size_t count) {
    double *ways = NEW(double, distribution_size(count));
    ways[0] = 1;
    for (size_t i = 0, reach = 0; i < count; reach += (size_t)(2 * ranks[i++])) {
        size_t step = (size_t)(2 * ranks[i]);
        for (size_t sum = reach + 1; sum-- > 0;) {
            ways[sum + step] += ways[sum];
        }
    }
    return ways;
}

static double *sums_of_subsets(const double *ranks, size_t count, size_t size) {
    size_t width = distribution_size(count);
    OWNED double *ways = NEW(double, (size + 1) * width); /* by members, then by sum */
    ways[0] = 1;
    for (size_t i = 0, reach = 0; i < count; reach += (size_t)(2 * ranks[i++])) {
        for (size_t members = size_min(i + 1, size); members > 0; members--) {
            series_add(ways + members * width + (size_t)(2 * ranks[i]), 1,
                       ways + (members - 1) * width, reach + 1);
        }
    }
    return series_copy(ways + size * width, width);
}

/* Twice the lesser tail at `observed`. Frees `ways`. */
static double exact_p(double *ways, size_t count, double observed) {
    size_t at = (size_t)(2 * observed);
    double below = series_sum(ways, at + 1);
    double above = series_sum(ways + at, distribution_size(count) - at);
    double all = below + above - ways[at];
    free(ways);
    return fmin(1, 2 * fmin(below, above) / all);
}

static double normal_p(double distance, double variance) {
    return distance > 0 ? 2 * gsl_cdf_ugaussian_Q(distance / sqrt(variance)) : 1;
}

RankTest wilcoxon_signed_rank(const double *differences, size_t count) {
    OWNED double *ranks = NEW(double, count);
    size_t used = 0;
    for (size_t i = 0; i < count; i++) {
        if (differences[i] != 0) {
            ranks[used++] = fabs(differences[i]);
        }
    }
    double ties = ranks_assign(ranks, used, ranks);
    double positive = 0;
    for (size_t i = 0, next = 0; i < count; i++) {
        positive += differences[i] > 0 ? ranks[next] : 0;
        next += differences[i] != 0;
    }
    double n = (double)used;
    double expected = n * (n + 1) / 4;
    double variance = n * (n + 1) * (2 * n + 1) / 24 - ties / 48;
    return (RankTest){
        .statistic = positive,
        .p = used <= MOST_FOR_EXACT ? exact_p(sums_of_any_subset(ranks, used), used, positive)
                                    : normal_p(fabs(positive - expected), variance),
        .least_p = fmin(1, exp2(1 - n)),
        .rank_biserial = positive / expected - 1,
    };
}

RankTest wilcoxon_rank_sum(const double *a, size_t a_count, const double *b, size_t b_count) {
    size_t count = a_count + b_count;
    OWNED double *ranks = NEW(double, count);
    memcpy(ranks, a, a_count * sizeof *a);
    memcpy(ranks + a_count, b, b_count * sizeof *b);
    double ties = ranks_assign(ranks, count, ranks);
    double sum = 0;
    for (size_t i = 0; i < a_count; i++) {
        sum += ranks[i];
    }
    double n = (double)count;
    double u = sum - (double)a_count * (double)(a_count + 1) / 2;
    double expected = (double)a_count * (double)b_count / 2;
    double variance = expected / 6 * (n + 1 - ties / (n * (n - 1)));
    const double continuity = 0.5;
    return (RankTest){
        .statistic = u,
        .p = count <= MOST_FOR_EXACT ? exact_p(sums_of_subsets(ranks, count, a_count), count, sum)
                                     : normal_p(fabs(u - expected) - continuity, variance),
        .least_p = 2 * exp(-gsl_sf_lnchoose((unsigned)count, (unsigned)a_count)),
        .rank_biserial = u / expected - 1,
    };
}

static size_t exact_critical(size_t a_count, size_t b_count, double tail) {
    size_t count = a_count + b_count;
    double ranks[MOST_FOR_EXACT];
    for (size_t i = 0; i < count; i++) {
        ranks[i] = (double)(i + 1);
    }
    OWNED double *ways =
        b_count ? sums_of_subsets(ranks, count, a_count) : sums_of_any_subset(ranks, count);
    const double *from_least = ways + (b_count ? a_count * (a_count + 1) : 0);
    double allowed = tail * series_sum(ways, distribution_size(count));
    size_t critical = 0;
    double below = from_least[0];
    while (below <= allowed) {
        below += from_least[2 * ++critical];
    }
    return critical;
}

size_t wilcoxon_critical(size_t a_count, size_t b_count, double confidence) {
    double tail = (1 - confidence) / 2;
    if (a_count + b_count <= MOST_FOR_EXACT) {
        return exact_critical(a_count, b_count, tail);
    }
    double a = (double)a_count;
    double b = (double)b_count;
    double mean = b_count ? a * b / 2 - 0.5 : a * (a + 1) / 4; /* less any for continuity */
    double variance = b_count ? a * b * (a + b + 1) / 12 : a * (a + 1) * (2 * a + 1) / 24;
    return (size_t)fmax(0, floor(mean - gsl_cdf_ugaussian_Qinv(tail) * sqrt(variance)) + 1);
}
