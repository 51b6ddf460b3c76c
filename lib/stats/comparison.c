#include "stats/comparison.h"

#include "base/memory.h"
#include "stats/shapiro.h"
#include "stats/significance.h"
#include "stats/wilcoxon.h"

/* Each fills in the difference, Cohen's d and normality, and returns the rank test. */

static RankTest compare_pairs(const Samples *samples, Comparison *result) {
    size_t count = samples->a_count;
    OWNED double *differences = NEW(double, count);
    for (size_t i = 0; i < count; i++) {
        differences[i] = samples->a[i] - samples->b[i];
    }
    Moments moments = moments_of(differences, count);
    result->difference = student_mean(&moments);
    result->cohen_d = result->difference.value / sqrt(moments_variance(&moments));
    result->p_shapiro = shapiro_p(differences, count);
    return wilcoxon_signed_rank(differences, count);
}

static RankTest compare_groups(const Samples *samples, bool equal_variance, Comparison *result) {
    const Moments *a = &result->a;
    const Moments *b = &result->b;
    result->difference =
        equal_variance ? student_pooled_difference(a, b) : student_welch_difference(a, b);
    result->cohen_d = result->difference.value / sqrt(student_pooled_variance(a, b));
    result->p_shapiro = fmin(shapiro_p(samples->a, a->count), shapiro_p(samples->b, b->count));
    return wilcoxon_rank_sum(samples->a, a->count, samples->b, b->count);
}

/* The factor that makes d unbiased (Hedges 1981). */
static double hedges_correction(double df) {
    return df > 1 ? exp(lgamma(df / 2) - lgamma((df - 1) / 2)) / sqrt(df / 2) : NAN;
}

static const char *test_name(bool paired, bool ranked, bool equal_variance) {
    if (paired) {
        return ranked ? "signed-rank" : "paired-t";
    }
    if (ranked) {
        return "rank-sum";
    }
    return equal_variance ? "student" : "welch";
}

Comparison comparison_of(const Samples *samples, TestChoice choice) {
    Comparison result = {.a = moments_of(samples->a, samples->a_count),
                         .b = moments_of(samples->b, samples->b_count),
                         .difference = {NAN, NAN, NAN},
                         .p_shapiro = NAN,
                         .cohen_d = NAN};
    RankTest ranks = {NAN, NAN, NAN, NAN};
    if (samples->a_count && samples->b_count) {
        ranks = samples->paired ? compare_pairs(samples, &result)
                                : compare_groups(samples, choice.equal_variance, &result);
    }
    /* Values that do not vary give no scale to measure a difference by. */
    if (!(result.difference.error > 0)) {
        result.difference.error = NAN;
    }
    if (isinf(result.cohen_d)) {
        result.cohen_d = NAN;
    }
    double df = (double)samples->a_count - 1 + (samples->paired ? 0 : (double)samples->b_count - 1);
    result.hedges_g = result.cohen_d * hedges_correction(df);
    result.rank_biserial = ranks.rank_biserial;

    bool flat = result.a.count > 1 && result.b.count > 1 && isnan(result.difference.error);
    result.ranked = choice.family == TESTS_AUTOMATIC ? flat || result.p_shapiro < SIGNIFICANCE_LEVEL
                                                     : choice.family == TESTS_RANK;
    result.test = test_name(samples->paired, result.ranked, choice.equal_variance);
    result.statistic =
        result.ranked ? ranks.statistic : result.difference.value / result.difference.error;
    result.p = result.ranked ? ranks.p : student_p(result.difference);
    result.least_p = result.ranked ? ranks.least_p : 0;
    return result;
}
