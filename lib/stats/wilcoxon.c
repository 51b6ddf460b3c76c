#include "stats/wilcoxon.h"

#include "base/memory.h"
#include "stats/ranks.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sf_gamma.h>
#include <math.h>
#include <string.h>

enum { MOST_FOR_EXACT = 50 };

/* Twice the lesser tail at `observed` of the rank sum, over all subsets that have from `fewest` to
 * `most` members. Sums are doubled, which makes the half ranks of ties whole. */
static double exact_p(const double *ranks, size_t count, size_t fewest, size_t most,
                      double observed) {
    size_t width = count * (count + 1) + 1;
    OWNED double *ways = NEW(double, (most + 1) * width); /* by members, then by sum */
    ways[0] = 1;
    size_t reach = 0;
    for (size_t i = 0; i < count; i++) {
        size_t step = (size_t)(2 * ranks[i]);
        for (size_t members = i < most ? i + 1 : most; members > 0; members--) {
            /* No members - 1 ranks can have a lesser sum than the lowest ones. */
            for (size_t sum = members * (members - 1); sum <= reach; sum++) {
                ways[members * width + sum + step] += ways[(members - 1) * width + sum];
            }
        }
        reach += step;
    }
    double below = 0;
    double above = 0;
    double all = 0;
    for (size_t i = fewest * width; i < (most + 1) * width; i++) {
        double sum = (double)(i % width) / 2;
        below += sum <= observed ? ways[i] : 0;
        above += sum >= observed ? ways[i] : 0;
        all += ways[i];
    }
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
        .p = used <= MOST_FOR_EXACT ? exact_p(ranks, used, 0, used, positive)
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
        .p = count <= MOST_FOR_EXACT ? exact_p(ranks, count, a_count, a_count, sum)
                                     : normal_p(fabs(u - expected) - continuity, variance),
        .least_p = 2 * exp(-gsl_sf_lnchoose((unsigned)count, (unsigned)a_count)),
        .rank_biserial = u / expected - 1,
    };
}
