"""Checks of correlate against SciPy and the definitions: `check_correlate.py NAME` runs one."""
import itertools
import math

import numpy as np
from scipy import stats

from statistics_common import RNG, expect, main, result, stacked

COMMAND = "correlate --y y --x x"


def related(n, ties=False):
    x = RNG.normal(size=n)
    y = 3 + 0.3 * x + RNG.normal(size=n)
    return (x.round(), y.round()) if ties else (x, y)


def pearson(x, y):
    return np.corrcoef(x, y)[0, 1]


def spearman(x, y):
    return pearson(stats.rankdata(x), stats.rankdata(y))


def shift_p(x, y, correlation, reach=None):
    """The linear-shift test, one shift at a time."""
    reach = reach or max(len(x) // 10, 19)
    middle = x[reach:-reach]
    rho = np.abs([correlation(middle, y[s:s + len(middle)]) for s in range(2 * reach + 1)])
    return min(1, np.sum(rho >= rho[reach] - 1e-12) / (reach + 1))


def coefficients():
    samples = [related(n, ties) for n in (10, 30, 79, 500, 5000) for ties in (False, True)]
    table = stacked(samples, "x", "y")
    for method, reference in (("spearman", stats.spearmanr), ("pearson", stats.pearsonr)):
        rows = result(f"{COMMAND} --by case --independent --method {method}", table)
        for row, (x, y) in zip(rows, samples, strict=True):
            rho, p = reference(x, y)
            expect(row, n=len(x), rho=rho, status="ok")
            np.testing.assert_allclose([row["p"], row["p_naive"]], p, rtol=1e-5)


def few_rows():
    samples = [related(6), related(7, ties=True), (np.arange(9), np.arange(9))]
    rows = result(f"{COMMAND} --by case --independent", stacked(samples, "x", "y"))
    expect(rows.pop(), p=2 / math.factorial(9))
    for row, (x, y) in zip(rows, samples):
        ranks = stats.rankdata(x), stats.rankdata(y)
        rho = np.abs([pearson(ranks[0], order) for order in itertools.permutations(ranks[1])])
        expect(row, p=np.mean(rho >= rho[0] - 1e-12), p_naive=stats.spearmanr(x, y)[1])


def regression():
    samples = [related(n) for n in (4, 30, 500)] + [(1e9 + np.arange(50.0), related(50)[1])]
    rows = result(f"{COMMAND} --by case --independent --method pearson --confidence 0.9",
                  stacked(samples, "x", "y"))
    for row, (x, y) in zip(rows, samples, strict=True):
        fit = stats.linregress(x, y)
        t = stats.t.ppf(0.95, len(x) - 2)
        low, high = stats.pearsonr(x, y).confidence_interval(0.9)
        expect(row, 1e-6, slope=fit.slope, intercept=fit.intercept, r2=fit.rvalue ** 2,
               slope_low=fit.slope - t * fit.stderr, slope_high_naive=fit.slope + t * fit.stderr,
               intercept_high=fit.intercept + t * fit.intercept_stderr, rho_low=low, rho_high=high)


def shifts():
    samples = [(RNG.normal(size=n).cumsum(), RNG.normal(size=n).cumsum())
               for n in (80, 81, 128, 199, 203, 640)]
    samples += [related(n, ties) for n in (90, 256, 400) for ties in (False, True)]
    table = stacked(samples, "x", "y")
    for correlation in (spearman, pearson):
        for option, reach in (("", None), ("--shifts 19", 19)):
            rows = result(f"{COMMAND} --by case --method {correlation.__name__} {option}", table)
            for row, (x, y) in zip(rows, samples, strict=True):
                expect(row, p=shift_p(x, y, correlation, reach), slope_low=np.nan)


def long_shifts():
    x, y = RNG.normal(size=(2, 20001)).cumsum(axis=1)
    row, = result(f"{COMMAND} --shifts 300", {"x": x, "y": y})
    expect(row, p=shift_p(stats.rankdata(x), stats.rankdata(y), pearson, 300))


def tied_shifts():
    """Every shift of a line ties with the unshifted one, and every fifth of a period of five."""
    line = np.arange(1000) / 7
    periodic = np.tile([0.1, 0.7, 0.3, 0.9, 0.2], 200)
    table = stacked([(line, line), (periodic, periodic)], "x", "y")
    for method in ("spearman", "pearson"):
        rows = result(f"{COMMAND} --by case --method {method}", table)
        expect(rows[0], p=1, rho=1)
        expect(rows[1], p=41 / 101)


def missing():
    x, y = related(300)
    x[::7] = np.nan
    y[::11] = np.inf
    kept = np.isfinite(x + y)
    row, = result(COMMAND, {"x": x, "y": y})
    x, y = x[kept], y[kept]
    expect(row, rows=300, n=len(x), rho=spearman(x, y), p=shift_p(x, y, spearman))


def partial():
    u, v = RNG.normal(size=(2, 200))
    x, y = u + v + RNG.normal(size=200), 2 * u + RNG.normal(size=200)
    table = {"x": x, "y": y, "u": u, "v": v, "copy": u, "flat": np.full(200, 0.1)}
    slope = np.linalg.lstsq(np.c_[x, u, v, np.ones(200)], y, rcond=None)[0][0]
    for method, transform in (("pearson", np.array), ("spearman", stats.rankdata)):
        series = np.array([transform(column) for column in (x, y, u, v)])
        precision = np.linalg.inv(np.cov(series))
        rho = -precision[0, 1] / np.sqrt(precision[0, 0] * precision[1, 1])
        design = np.c_[series[2:].T, np.ones(200)]
        left = series[:2].T - design @ np.linalg.lstsq(design, series[:2].T, rcond=None)[0]
        row, = result(f"{COMMAND} --method {method} --partial u,v,copy,flat", table)
        expect(row, rho=rho, slope=slope, p=shift_p(*left.T, pearson),
               p_naive=2 * stats.t.sf(abs(rho) * np.sqrt(196 / (1 - rho ** 2)), 196))
    expect(result(f"{COMMAND} --partial u,x", table)[0], rho=np.nan, p=np.nan, p_naive=np.nan)


def units():
    birds = [related(n) for n in (40, 50, 60, 70, 80)]
    table = stacked(birds + [related(2)], "x", "y")
    order = RNG.permutation(len(table["x"]))
    row, = result(f"{COMMAND} --unit case", {name: cells[order] for name, cells in table.items()})
    z = np.arctanh([spearman(*bird) for bird in birds])
    slopes = [stats.linregress(*bird).slope for bird in birds]
    test = stats.ttest_1samp(z, 0)
    expect(row, 1e-6, units=5, n=300, rho=np.tanh(z.mean()), p=test.pvalue, slope=np.mean(slopes),
           rho_low=np.tanh(test.confidence_interval().low),
           slope_high=stats.ttest_1samp(slopes, 0).confidence_interval().high,
           p_naive=stats.spearmanr(table["x"], table["y"])[1])


def running():
    x, y = related(2250)
    table = {"x": x, "y": y}
    rows = result(f"{COMMAND} --running", table)
    assert [row["rows"] for row in rows] == [*range(1, 1001), *range(1100, 2201, 100), 2250]
    assert str(rows) == str(result(f"{COMMAND} --running", table, batch=37))
    for count in (3, 79, 80, 777):
        whole, = result(COMMAND, {"x": x[:count], "y": y[:count]})
        expect(rows[count - 1], **whole)


if __name__ == "__main__":
    main(globals())
