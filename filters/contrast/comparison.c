#include "contrast/comparison.h"

#include "stats/hodges_lehmann.h"
#include "stats/significance.h"
#include "stats/wilcoxon.h"

#include <stdlib.h>

/* The factor that makes d unbiased (Hedges 1981). */
static double hedges_correction(double df) {
    return df > 1 ? exp(lgamma(df / 2) - lgamma((df - 1) / 2)) / sqrt(df / 2) : NAN;
}

static void compare_means(const Samples *samples, bool equal_variance, Comparison *result) {
    const Moments *a = &result->a;
    const Moments *b = &result->b;
    double variance;
    double df = (double)a->count - 1;
    if (samples->differences) {
        Moments moments = moments_of(samples->differences, a->count);
        result->difference = student_mean(&moments);
        variance = moments_variance(&moments);
    } else {
        result->difference =
            equal_variance ? student_pooled_difference(a, b) : student_welch_difference(a, b);
        variance = student_pooled_variance(a, b);
        df += (double)b->count - 1;
    }
    /* Values that do not vary give no scale to measure a difference by. */
    result->difference.error = result->difference.error > 0 ? result->difference.error : NAN;
    result->cohen_d = variance > 0 ? result->difference.value / sqrt(variance) : NAN;
    result->hedges_g = result->cohen_d * hedges_correction(df);
}

static double normality_p(Comparer *comparer, const Samples *samples) {
    if (samples->differences) {
        return shapiro_p(&comparer->weights[0], samples->differences, samples->a_count);
    }
    return fmin(shapiro_p(&comparer->weights[0], samples->a, samples->a_count),
                shapiro_p(&comparer->weights[1], samples->b, samples->b_count));
}

static RankTest compare_ranks(const Samples *samples) {
    return samples->differences
               ? wilcoxon_signed_rank(samples->differences, samples->a_count)
               : wilcoxon_rank_sum(samples->a, samples->a_count, samples->b, samples->b_count);
}

static const char *test_name(const Comparer *comparer, bool paired, bool ranked) {
    if (ranked) {
        return paired ? "signed-rank" : "rank-sum";
    }
    if (paired) {
        return comparer->against_number ? "one-sample-t" : "paired-t";
    }
    return comparer->equal_variance ? "student" : "welch";
}

Comparison comparison_of(Comparer *comparer, const Samples *samples, TestFamily family) {
    Comparison result = {.a = moments_of(samples->a, samples->a_count),
                         .b = moments_of(samples->b, samples->b_count),
                         .difference = {NAN, NAN, NAN},
                         .p_shapiro = NAN,
                         .cohen_d = NAN,
                         .hedges_g = NAN};
    bool has_both = samples->a_count && samples->b_count;
    if (has_both) {
        compare_means(samples, comparer->equal_variance, &result);
    }
    if (has_both && (family == TESTS_AUTOMATIC || !comparer->brief)) {
        result.p_shapiro = normality_p(comparer, samples);
    }
    bool flat = result.a.count > 1 && result.b.count > 1 && isnan(result.difference.error);
    result.ranked = family == TESTS_AUTOMATIC ? flat || result.p_shapiro < SIGNIFICANCE_LEVEL
                                              : family == TESTS_RANK;
    RankTest ranks = {NAN, NAN, NAN, NAN};
    if (has_both && (result.ranked || !comparer->brief)) {
        ranks = compare_ranks(samples);
    }
    result.rank_biserial = ranks.rank_biserial;
    result.test = test_name(comparer, samples->differences != NULL, result.ranked);
    result.statistic =
        result.ranked ? ranks.statistic : result.difference.value / result.difference.error;
    result.p = result.ranked ? ranks.p : student_p(result.difference);
    result.least_p = result.ranked ? ranks.least_p : 0;
    return result;
}

double comparison_estimate(Comparer *comparer, const Samples *samples, const Comparison *comparison,
                           Interval *interval) {
    if (!comparison->ranked || isnan(comparison->p)) {
        *interval = student_interval(comparison->difference, comparer->confidence);
        return comparison->difference.value;
    }
    size_t a_count = samples->a_count;
    size_t b_count = samples->differences ? 0 : samples->b_count;
    if (comparer->critical_counts[0] != a_count || comparer->critical_counts[1] != b_count) {
        comparer->critical_counts[0] = a_count;
        comparer->critical_counts[1] = b_count;
        comparer->critical = wilcoxon_critical(a_count, b_count, comparer->confidence);
    }
    RankEstimate estimate =
        samples->differences
            ? hodges_lehmann_paired(samples->differences, a_count, comparer->critical)
            : hodges_lehmann_unpaired(samples->a, a_count, samples->b, b_count, comparer->critical);
    *interval = estimate.interval;
    return estimate.value;
}

void comparer_free(Comparer *comparer) {
    free(comparer->weights[0].weights);
    free(comparer->weights[1].weights);
}
