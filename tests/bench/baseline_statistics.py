"""The statistics in NumPy and SciPy: `baseline_statistics.py WORK FILE`.

FILE is a .npy of three arrays of runs x trials: a value, a measure and a level. The work `convert`
makes it from a CSV of the run and those three. The work `clusters` needs no file, and prints its
CPU seconds.
"""
import sys
import time

import numpy as np


def correlate(value, measure, _):
    """Spearman's rho and the shift test for all runs at once, on columns that are ranked once."""
    from scipy import signal, stats
    x, y = (stats.zscore(stats.rankdata(column, axis=1), axis=1) for column in (value, measure))
    reach = x.shape[1] // 10
    middle = stats.zscore(x[:, reach:-reach], axis=1)
    length = middle.shape[1]
    products = signal.fftconvolve(y, middle[:, ::-1], "valid", axes=1)
    totals = np.pad(np.cumsum([y, y * y], axis=2), ((0, 0), (0, 0), (1, 0)))
    sums, squares = totals[..., length:] - totals[..., :-length]
    rho = np.abs(products) / np.sqrt(squares - sums ** 2 / length)
    attained = np.sum(rho >= rho[:, [reach]] * (1 - 1e-9), axis=1)
    return np.c_[np.mean(x * y, axis=1), np.minimum(1, attained / (reach + 1))]


def contrast(_, measure, level):
    """For each run, the test that Shapiro-Wilk chooses."""
    from scipy import stats
    found = []
    for y, chosen in zip(measure, level == 1):
        sides = y[chosen], y[~chosen]
        normal = all(stats.shapiro(side).pvalue >= 0.05 for side in sides)
        found.append(stats.ttest_ind(*sides, equal_var=False) if normal
                     else stats.mannwhitneyu(*sides))
    return [test.pvalue for test in found]


def summarize(_, measure, __):
    sd = measure.std(axis=0, ddof=1)
    return np.c_[measure.mean(axis=0), sd, sd / np.sqrt(len(measure))]


def smooth_maps():
    """Subjects x channels x frequencies x lags."""
    from scipy import ndimage
    noise = np.random.default_rng(0).standard_normal((24, 64, 40, 150), "f4")
    return ndimage.gaussian_filter(noise, (0, 0, 1.5, 4))


def time_clusters():
    """The greatest mass within a channel for 300 sign flips. t is needed only above threshold."""
    from scipy import ndimage, stats
    maps, random = smooth_maps(), np.random.default_rng(1)
    began = time.process_time()
    count, within = len(maps), np.zeros((3, 3, 3), bool)
    within[1] = ndimage.generate_binary_structure(2, 1)
    cells = maps.reshape(count, -1)
    cells /= np.sqrt(count) * np.linalg.norm(cells, axis=0)
    least = np.float32(1 / np.hypot(1, np.sqrt(count - 1) / stats.t.isf(0.025, count - 1)))
    for _ in range(20):
        for r in (2 * random.integers(2, size=(15, count)) - 1).astype("f4") @ cells:
            for passing in r > least, r < -least:
                labels, _ = ndimage.label(passing.reshape(maps.shape[1:]), within)
                t = np.sqrt((count - 1) / (r[passing] ** -2 - 1))
                np.bincount(labels.ravel()[passing], t).max()
    return time.process_time() - began


if __name__ == "__main__":
    work, path = sys.argv[1], sys.argv[-1]
    if work == "clusters":
        print(time_clusters())
    elif work == "convert":
        rows = np.loadtxt(sys.stdin, delimiter=",", skiprows=1)
        np.save(path, rows[:, 1:].T.reshape(3, int(rows[-1, 0]), -1))
    else:
        np.savetxt(sys.stdout, globals()[work](*np.load(path)))
