"""Checks of contrast against SciPy and the definitions: `check_contrast.py NAME` runs one."""
import numpy as np
from scipy import special, stats

from check_correlate import pearson, shift_p, spearman
from statistics_common import RNG, expect, main, result, stacked


def two_groups(sizes, ties=False):
    samples = [(RNG.normal(0.5, 2, na), RNG.normal(size=nb)) for na, nb in sizes]
    return [(a.round(), b.round()) for a, b in samples] if ties else samples


def unpaired(samples, options):
    cases = [(np.r_[a, b], ["A"] * len(a) + ["B"] * len(b)) for a, b in samples]
    command = f"contrast --y y --between level --by case --independent {options}"
    return zip(result(command, stacked(cases, "y", "level")), samples, strict=True)


def paired(samples, options):
    command = f"contrast --y a --against b --by case --independent {options}"
    return zip(result(command, stacked(samples, "a", "b")), samples, strict=True)


def t_tests():
    samples = two_groups([(2, 2), (3, 9), (40, 25), (900, 2000)])
    for row, (a, b) in unpaired(samples, "--test t"):
        t, p = stats.ttest_ind(a, b, equal_var=False)
        margin = stats.t.ppf(0.975, row["df"]) * row["difference"] / t
        expect(row, 1e-5, test="welch", statistic=t, p=p, p_naive=p, n_a=len(a), mean_b=b.mean(),
               sem_a=stats.sem(a), difference_high=a.mean() - b.mean() + margin)
    for row, (a, b) in unpaired(samples, "--test t --equal-variance"):
        t, p = stats.ttest_ind(a, b)
        d, df = t * np.sqrt(1 / len(a) + 1 / len(b)), len(a) + len(b) - 2
        expect(row, 1e-5, test="student", statistic=t, p=p, df=df, cohen_d=d,
               hedges_g=d * special.poch((df - 1) / 2, 0.5) / np.sqrt(df / 2))
    for row, (a, b) in paired(two_groups([(2, 2), (5, 5), (300, 300)]), "--test t"):
        test = stats.ttest_rel(a, b)
        expect(row, 1e-5, test="paired-t", statistic=test.statistic, p=test.pvalue,
               difference_low=test.confidence_interval().low,
               cohen_d=test.statistic / np.sqrt(len(a)))
    y = RNG.normal(size=12)
    row, = result("contrast --y y --mu 0.5 --independent --test t", {"y": y})
    expect(row, test="one-sample-t", b=0.5, p=stats.ttest_1samp(y, 0.5).pvalue)


def rank_sum():
    samples = two_groups([(1, 4), (3, 3), (4, 9), (25, 25), (26, 25), (300, 80)])
    for row, (a, b) in unpaired(samples + two_groups([(60, 70)], ties=True), "--test rank"):
        u, p = stats.mannwhitneyu(a, b, method="exact" if len(a) + len(b) <= 50 else "asymptotic")
        expect(row, test="rank-sum", statistic=u, p=p, df=np.nan,
               rank_biserial=np.sign(a[:, None] - b).mean())
    for row, (a, b) in unpaired(two_groups([(3, 4), (6, 6), (9, 4)], ties=True), "--test rank"):
        ranks = np.split(stats.rankdata(np.r_[a, b]), [len(a)])
        expect(row, p=stats.permutation_test(ranks, lambda first, _: first.sum()).pvalue)


def signed_rank():
    samples = two_groups([(n, n) for n in (1, 5, 6, 20, 50, 51, 400)])
    for row, (a, b) in paired(samples + two_groups([(200, 200)], ties=True), "--test rank"):
        method = "exact" if len(a) <= 50 else "approx"
        total = stats.wilcoxon(a, b, alternative="greater", method=method).statistic
        expect(row, test="signed-rank", statistic=total,
               p=stats.wilcoxon(a, b, method=method).pvalue)
    for row, (a, b) in paired(two_groups([(7, 7), (12, 12)], ties=True), "--test rank"):
        differences = (a - b)[a != b]
        signed = np.sign(differences) * stats.rankdata(abs(differences))
        expect(row, p=stats.permutation_test([signed], np.sum, permutation_type="samples").pvalue,
               rank_biserial=signed.sum() / abs(signed).sum())


def rank_intervals():
    """Just inside the interval the test does not reject, and just outside it does."""
    def p_of(a, b, pairs):
        if pairs:
            return stats.wilcoxon(a, b, method="exact" if len(a) <= 50 else "approx").pvalue
        return stats.mannwhitneyu(a, b, method="exact" if len(a) <= 25 else "asymptotic").pvalue

    samples = two_groups([(n, n) for n in (6, 9, 25, 60, 300)])
    for pairs, run in ((True, paired), (False, unpaired)):
        for row, (a, b) in run(samples, "--test rank"):
            walsh = np.add.outer(a - b, a - b)[np.triu_indices(len(a))] / 2
            expect(row, difference=np.median(walsh if pairs else np.subtract.outer(a, b)))
            for bound, inwards in ((row["difference_low"], 1e-9), (row["difference_high"], -1e-9)):
                assert p_of(a - bound + inwards, b, pairs) <= 0.05
                assert p_of(a - bound - inwards, b, pairs) > 0.05


def shapiro():
    sizes = [*range(3, 31), 50, 51, 200, 1000, 5000]
    samples = [(draw(size=n), np.zeros(n)) for n in sizes for draw in (RNG.normal, RNG.gumbel)]
    for row, (a, _) in paired(samples, ""):
        p = stats.shapiro(a).pvalue
        # Older SciPy works in single precision, which shows in large samples.
        expect(row, 1e-3 if len(a) <= 200 else 0.1, p_shapiro=p,
               test_naive="signed-rank" if p < 0.05 else "paired-t", test="paired-t",
               p=stats.ttest_1samp(a, 0).pvalue)
    normal, skewed = stats.norm.ppf(np.linspace(0.02, 0.98, 40)), 1.2 ** np.arange(40)
    tests = [row["test_naive"] for row, _ in unpaired([(normal, normal), (normal, skewed)], "")]
    assert tests == ["welch", "rank-sum"], tests


def units():
    bird, late = np.arange(600) % 6, np.arange(600) >= 250
    y = RNG.normal(size=600) + bird + 0.3 * late
    y[(bird == 5) & late] = np.nan
    table = {"y": y, "bird": bird, "late": late * 1, "odd": bird % 2}
    means = [[y[(bird == b) & (late == side)].mean() for b in range(5)] for side in (1, 0)]
    rows = [y[np.isfinite(y) & (late == side)] for side in (1, 0)]
    row, = result("contrast --y y --between late --levels 1,0 --unit bird --test t", table)
    expect(row, 1e-5, test="paired-t", n_a=5, p=stats.ttest_rel(*means).pvalue,
           difference=np.mean(means[0]) - np.mean(means[1]),
           p_naive=stats.ttest_ind(*rows, equal_var=False).pvalue,
           status="units_left_out")
    means = [np.nanmean(y[bird == b]) for b in range(6)]
    row, = result("contrast --y y --between odd --unit bird --test t", table)
    expect(row, test="welch", p=stats.ttest_ind(means[::2], means[1::2], equal_var=False).pvalue)


def interleaved():
    level = RNG.integers(2, size=400)
    y = RNG.normal(size=400) + 0.15 * level
    for test, correlation in (("t", pearson), ("rank", spearman)):
        row, = result(f"contrast --y y --between level --interleaved --test {test}",
                      {"y": y, "level": level})
        expect(row, p=shift_p(level, y, correlation), difference_low=np.nan)


def holm():
    samples = [(RNG.normal(mean, 1, 30), np.zeros(30)) for mean in np.linspace(0, 1.2, 12)]
    rows = [row for row, _ in paired(samples + [([1.0], [0.0])], "--test t --stars p_holm")]
    expect(rows.pop(), p_holm=np.nan, stars=np.nan)
    rows.sort(key=lambda row: row["p"])
    adjusted = np.maximum.accumulate([row["p"] * (12 - i) for i, row in enumerate(rows)])
    for row, p in zip(rows, np.minimum(adjusted, 1)):
        expect(row, p_holm=p, stars="*" * sum(p <= [0.05, 0.01, 0.001, 0.0001]) or "ns")


if __name__ == "__main__":
    main(globals())
