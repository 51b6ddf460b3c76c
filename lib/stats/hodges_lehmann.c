#include "stats/hodges_lehmann.h"

#include "base/memory.h"

#include <math.h>
#include <stdbool.h>

/* The sums a[i] + b[j] of two sorted series: all of them, or only those with j >= i. There are too
 * many to list, so they are counted. */
typedef struct {
    const double *a;
    size_t a_count;
    const double *b;
    size_t b_count;
    bool triangle;
} Sums;

/* How many are at most `bound`. `around` is set to the greatest of them, and the least other. */
static size_t count_up_to(const Sums *sums, double bound, Interval *around) {
    size_t count = 0;
    size_t end = sums->b_count;
    *around = (Interval){-INFINITY, INFINITY};
    for (size_t i = 0; i < sums->a_count; i++) {
        while (end > 0 && sums->a[i] + sums->b[end - 1] > bound) {
            end--;
        }
        size_t first = sums->triangle ? i : 0;
        if (end > first) {
            count += end - first;
            around->from = fmax(around->from, sums->a[i] + sums->b[end - 1]);
        }
        if (size_max(end, first) < sums->b_count) {
            around->to = fmin(around->to, sums->a[i] + sums->b[size_max(end, first)]);
        }
    }
    return count;
}

/* The sum with this rank, from 1. Both ends of the bracket are always sums. */
static double sum_of_rank(const Sums *sums, size_t rank) {
    double low = sums->a[0] + sums->b[0];
    double high = sums->a[sums->a_count - 1] + sums->b[sums->b_count - 1];
    while (low < high) {
        double middle = low / 2 + high / 2;
        Interval around;
        if (count_up_to(sums, middle >= low && middle < high ? middle : low, &around) >= rank) {
            high = around.from;
        } else {
            low = around.to;
        }
    }
    return low;
}

static RankEstimate estimate_of(const Sums *sums, size_t count, size_t critical) {
    RankEstimate estimate = {
        sum_of_rank(sums, (count + 1) / 2) / 2 + sum_of_rank(sums, count / 2 + 1) / 2, {NAN, NAN}};
    if (critical > 0) {
        estimate.interval =
            (Interval){sum_of_rank(sums, critical), sum_of_rank(sums, count + 1 - critical)};
    }
    return estimate;
}

static double *scaled_and_sorted(const double *values, size_t count, double factor) {
    double *sorted = NEW(double, count);
    for (size_t i = 0; i < count; i++) {
        sorted[i] = factor * values[i];
    }
    qsort(sorted, count, sizeof *sorted, compare_doubles);
    return sorted;
}

RankEstimate hodges_lehmann_paired(const double *differences, size_t count, size_t critical) {
    OWNED double *halves = scaled_and_sorted(differences, count, 0.5);
    return estimate_of(&(Sums){halves, count, halves, count, true}, count * (count + 1) / 2,
                       critical);
}

RankEstimate hodges_lehmann_unpaired(const double *a, size_t a_count, const double *b,
                                     size_t b_count, size_t critical) {
    OWNED double *sorted = scaled_and_sorted(a, a_count, 1);
    OWNED double *negated = scaled_and_sorted(b, b_count, -1);
    return estimate_of(&(Sums){sorted, a_count, negated, b_count, false}, a_count * b_count,
                       critical);
}
