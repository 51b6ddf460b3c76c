"""Checks of summarize against NumPy: `check_summarize.py NAME` runs one."""
import numpy as np
from scipy import stats

from statistics_common import RNG, expect, main, result

ALL = "--stats n,mean,sd,sem,median,sum,min,max"


def statistics_of(values, prefix=""):
    values = values[np.isfinite(values)]
    found = {"n": len(values), "mean": values.mean(), "sd": values.std(ddof=1),
             "sem": stats.sem(values), "median": np.median(values), "sum": values.sum(),
             "min": values.min(), "max": values.max()}
    return {prefix + name: value for name, value in found.items()}


def runs():
    y = RNG.normal(size=2000)
    y[RNG.random(2000) < 0.1] = np.nan
    return {"run": np.arange(2000) // 100 + 1, "trial": np.arange(2000) % 100 + 1, "y": y,
            "far": 1e9 + RNG.normal(size=2000), "side": RNG.choice(["L", "R"], 2000)}


def groups():
    table = runs()
    for by in (["trial"], ["run"], ["side"], ["run", "side"]):
        command = f"summarize --y y,far --by {','.join(by)} {ALL}"
        rows = result(command, table)
        keys = list(dict.fromkeys(zip(*(table[name] for name in by))))
        assert [tuple(row[name] for name in by) for row in rows] == keys
        assert rows == result(command, table, batch=37)
        for row in rows:
            chosen = np.all([table[name] == row[name] for name in by], axis=0)
            expect(row, **statistics_of(table["y"][chosen], "y_"),
                   **statistics_of(table["far"][chosen], "far_"))


def units():
    table = runs()
    rows = result(f"summarize --y y,far --bin trial --width 25 --unit run --long {ALL}", table)
    assert len(rows) == 8
    for i, row in enumerate(rows):
        name = ("y", "far")[i % 2]
        means = np.nanmean(table[name].reshape(20, 4, 25)[:, i // 2], axis=1)
        expect(row, 1e-5, trial=12.5 + 25 * (i // 2), variable=name, **statistics_of(means))


def totals():
    table = runs()
    y = table["y"].reshape(20, 100)
    running = np.where(np.isnan(y), np.nan, np.nancumsum(y, axis=1))
    rows = result(f"summarize --y y --by trial --accumulate run {ALL}", table, batch=37)
    for row, values in zip(rows, running.T, strict=True):
        expect(row, **statistics_of(values, "y_"))
    rows = result("summarize --y y --by run --bin trial --width 10 --stats cumsum", table)
    np.testing.assert_allclose([row["y_cumsum"] for row in rows],
                               np.nanmean(y.reshape(20, 10, 10), axis=2).cumsum(axis=1).ravel())


if __name__ == "__main__":
    main(globals())
