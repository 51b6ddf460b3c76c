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


def shifted(middle, y):
    """The correlation at each shift, one at a time."""
    windows = np.lib.stride_tricks.sliding_window_view(y, len(middle))
    return np.array([pearson(middle, window) for window in windows])


def attaining(rho):
    return np.sum(abs(rho) >= abs(rho[len(rho) // 2]) - 1e-12)


def shift_p(x, y, correlation, reach=None):
    reach = reach or max(len(x) // 10, 19)
    if correlation is spearman:
        x, y = stats.rankdata(x), stats.rankdata(y)
    return min(1, attaining(shifted(x[reach:-reach], y)) / (reach + 1))


def residual(values, *regressors):
    design = np.column_stack([np.ones(len(values)), *regressors])
    return values - design @ np.linalg.lstsq(design, values, rcond=None)[0]


def dummies(levels):
    return levels[:, None] == np.unique(levels)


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
               for n in (80, 81, 128, 199, 203, 359, 360, 512, 640)]
    samples += [related(n, ties) for n in (90, 256, 400) for ties in (False, True)]
    table = stacked(samples, "x", "y")
    for correlation in (spearman, pearson):
        for option, reach in (("", None), ("--shifts 19", 19)):
            rows = result(f"{COMMAND} --by case --method {correlation.__name__} {option}", table)
            for row, (x, y) in zip(rows, samples, strict=True):
                expect(row, p=shift_p(x, y, correlation, reach), slope_low=np.nan)


def sessions():
    """Twelve sessions of unequal lengths, by dense least squares."""
    lengths = np.r_[RNG.integers(30, 50, 10), 55, 55]
    session = np.repeat(np.arange(12), lengths)
    place = np.concatenate([np.arange(length) for length in lengths])
    n, reach = len(place), len(place) // 10
    through = (place + 0.5) / lengths[session]
    locked = np.c_[dummies(place), through, through ** 2, through ** 3]
    line, middle = np.arange(n), slice(reach, -reach)
    for coupling in (0, 0.1, 0.2, 0.5):
        x = RNG.normal(size=n) + np.log1p(place)
        y = RNG.normal(size=n) + coupling * x - 6 * through
        rho = shifted(residual(x[middle], locked[middle], line[middle]), residual(y, locked))
        within = residual(x, locked, line, dummies(session))
        scores = [pearson(within[session == s], y[session == s]) * np.sqrt(lengths[s])
                  for s in range(12)]
        agreed = stats.ttest_1samp(scores, 0).pvalue if np.mean(scores) * rho[reach] > 0 else 1
        table = {"x": x, "y": y, "day": session}
        row, = result(f"{COMMAND} --method pearson --session day", table)
        expect(row, 1e-4, rho=pearson(x, y), rho_adjusted=rho[reach],
               p=max(agreed, attaining(rho) / len(rho)))
    expect(row, status="sign_reversed")
    row, = result(f"{COMMAND} --method pearson --session none", {**table, "session": session})
    expect(row, p=shift_p(x, y, pearson))
    row, = result(COMMAND, {"x": place, "y": y, "session": session})
    expect(row, p=np.nan, status="fixed_by_sessions")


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
        middle = series[:, 20:-20]
        shifts = shifted(residual(middle[0], *middle[2:]), residual(series[1], *series[2:]))
        row, = result(f"{COMMAND} --method {method} --partial u,v,copy,flat", table)
        expect(row, rho=rho, slope=slope, p=min(1, attaining(shifts) / 21),
               p_naive=2 * stats.t.sf(abs(rho) * np.sqrt(196 / (1 - rho ** 2)), 196))
    expect(result(f"{COMMAND} --partial u,x", table)[0], rho=np.nan, p=np.nan, p_naive=np.nan)


def labels_and_joint():
    arm = RNG.choice(["left", "middle", "right"], 150)
    u = RNG.normal(size=150) + (arm == "left")
    x = RNG.normal(size=150) + u
    y = RNG.normal(size=150) + u + 2 * (arm == "right")
    rows = result("correlate --y y --x x,u --joint --partial arm --method pearson --independent",
                  {"x": x, "y": y, "u": u, "arm": arm})
    design = np.c_[x, u, dummies(arm)]
    slopes, (squares,), *_ = np.linalg.lstsq(design, y, rcond=None)
    errors = np.sqrt(np.diag(np.linalg.inv(design.T @ design)) * squares / 145)
    for row, slope, error in zip(rows, slopes, errors):
        expect(row, 1e-6, slope=slope, p=2 * stats.t.sf(abs(slope / error), 145))
    row, = result("correlate --y y --x x --partial u --factor arm --method pearson",
                  {"x": x, "y": y, "u": u, "arm": np.unique(arm, return_inverse=True)[1]})
    expect(row, 1e-6, slope=slopes[0])
    expect(rows[1], p_corrected=2 * rows[1]["p"])


def birds_table(x, y):
    return stacked(list(zip(x, y)), "x", "y")


def own_course():
    """A trend that all share gives every animal a correlation, and no p."""
    trend = np.linspace(0, 3, 200)
    x = RNG.normal(size=(6, 200)) + trend
    noise = RNG.normal(size=(6, 200))
    command = f"{COMMAND} --unit case --method pearson"
    row, = result(command, birds_table(x, noise + trend))
    assert row["test"] == "own-course" and row["rho_low"] > 0.2 and row["p"] > 0.05, row
    # Where y is the trend alone, the animals' adjusted correlations cancel exactly.
    row, = result(command, birds_table(x, np.tile(trend ** 2, (6, 1))))
    assert abs(row["rho_adjusted"]) < 1e-6, row
    y = noise + 0.3 * x
    own = [pearson(residual(mine, x.mean(0), trend), theirs) for mine, theirs in zip(x, y)]
    row, = result(command, birds_table(x, y))
    expect(row, 0.03, rho_adjusted=np.mean(own))
    assert row["p"] < 0.01, row


def shared_shift():
    x = RNG.normal(size=300)
    for coupling in (0.02, 0.08, 0.5):
        y = RNG.normal(size=(5, 300)) + coupling * x
        rho = np.array([shifted(x[30:-30], bird) for bird in y])
        row, = result(f"{COMMAND} --unit case --method pearson", birds_table([x] * 5, y))
        expect(row, 1e-5, test="shared-shift", rho_adjusted=rho[:, 30].mean(), p=max(
            min(1, attaining(rho.mean(0)) / 31), stats.ttest_1samp(rho[:, 30], 0).pvalue))
    row, = result(f"{COMMAND} --unit case", birds_table([x[:10]] * 5, y[:, :10]))
    expect(row, p=np.nan, status="too_few_rows_to_shift")


def units():
    birds = [related(n) for n in (40, 50, 60, 70, 80)]
    table = stacked(birds + [related(2)], "x", "y")
    order = RNG.permutation(len(table["x"]))
    row, = result(f"{COMMAND} --unit case --independent",
                  {name: cells[order] for name, cells in table.items()})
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
    # A long group's results stand for a few rows, and n says which they are of.
    x, y = related(3050)
    rows = result(f"{COMMAND} --running --every 1", {"x": x, "y": y})
    assert [row["rows"] for row in rows[:3050]] == list(range(1, 3051)) and rows[-1]["n"] == 3050
    assert {row["rows"] - row["n"] for row in rows} == {0, 1, 2}
    for row in rows[3010:3013]:
        expect(row, rho=spearman(x[:int(row["n"])], y[:int(row["n"])]))


if __name__ == "__main__":
    main(globals())
