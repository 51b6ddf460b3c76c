"""How often correlate and contrast give p <= 0.05: `calibrate_statistics.py [RUNS]`.

Prints the tables of correlate(1) and contrast(1), and fails if a rate misses its bound. The
programs must be on PATH.
"""
import itertools
import sys

import numpy as np
from scipy import signal, stats

import peck_stream

FULL_RUNS = 1000
TRIALS = 1000
STAGE = 200
BIRDS = 5
COUPLING = 0.39
MOST_FALSE = 0.07
LEAST_FOUND = 0.85
LEARNERS = {
    "0.01": "--alpha-pos 0.01 --alpha-neg 0.01 --beta 5",
    "0.02": "--alpha-pos 0.02 --alpha-neg 0.02 --beta 5",
    "0.1": "--alpha-pos 0.1 --alpha-neg 0.1 --beta 5",
    "0.3/0.1": "--alpha-pos 0.3 --alpha-neg 0.1 --beta 2,5",
}
SLOW_LEARNERS = ("0.01", "0.02")
DRIFTS = {"none": 0, "10": 10, "100": 100, "walk": np.inf}  # time constants, in trials


def noise(rng, runs, time_constant):
    """Gaussian, with variance 1: half of it white, and half an autoregressive drift."""
    white, steps = rng.normal(size=(2, runs, 2 * TRIALS))
    keep = np.exp(-1 / time_constant) if time_constant else 0
    # A walk has no variance of its own; about its mean over n steps it is expected to be n/6.
    variance = 1 / (1 - keep ** 2) if keep < 1 else TRIALS / 6
    drift = signal.lfilter([variance ** -0.5], [1, -keep], steps)
    return (drift + white)[:, TRIALS:] / np.sqrt(2)


def learner(options, runs):
    """The value of S+, and whether it was chosen, as runs x trials."""
    trials = peck_stream.run(f"simulate bandit --runs {runs} --trials {TRIALS} {options}")["trials"]
    return (np.reshape(trials["true_q_S+"], (runs, TRIALS)),
            np.reshape([choice == "S+" for choice in trials["choice"]], (runs, TRIALS)))


def rates(command, **columns):
    """The shares of runs with p, and with p_naive, at or below 0.05. Axis 0 is the run."""
    shape = columns["y"].shape
    columns["run"] = np.arange(shape[0])[:, None]
    writer = peck_stream.Writer(main="trials")
    writer.put("table", "trials", columns=[{"name": name, "unit": ""} for name in columns])
    for run in zip(*(np.broadcast_to(cells, shape) for cells in columns.values())):
        writer.put("rows", "trials", count=shape[1], data=[c.astype("<f8").tobytes() for c in run])
    # summarize keeps the trials, which are slow to decode, from coming back.
    data = peck_stream.output(f"{command} --y y --by run | summarize --y y --drop-input",
                              writer.close())
    streams = peck_stream.read(data)
    table = streams.get("correlations") or streams["contrasts"]
    return [np.mean(np.array(table[name], float) <= 0.05) for name in ("p", "p_naive")]


def allowance(rate, runs):
    """Two standard errors of the chance that a shorter study adds; none for the full one."""
    return 2 * np.sqrt(rate * (1 - rate) * max(1 / runs - 1 / FULL_RUNS, 0))


def report(*cells):
    print("".join(f"{cell:>10.1%}" if isinstance(cell, float) else f"{cell:>10}" for cell in cells))


def calibrate_correlate(rng, runs, learners):
    """Yields whether each bound is met."""
    report("rates", "drift", "false p", "naive", "found")
    for (name, (value, _)), (drift, constant) in itertools.product(learners.items(),
                                                                   DRIFTS.items()):
        power = noise(rng, runs, constant)
        coupled = power + COUPLING * stats.zscore(value, axis=1)
        false, naive = rates("correlate --x x", x=value, y=power)
        found, _ = rates("correlate --x x", x=value, y=coupled)
        report(name, drift, false, naive, found)
        yield false <= MOST_FALSE + allowance(MOST_FALSE, runs)
        yield name in SLOW_LEARNERS or found >= LEAST_FOUND - allowance(LEAST_FOUND, runs)


def calibrate_contrast(rng, runs, learners):
    """Yields whether each bound is met."""
    report("design", "drift", "false p", "naive")
    ends = np.r_[:STAGE, TRIALS - STAGE:TRIALS]
    late, bird = np.tile(ends >= STAGE, BIRDS), np.repeat(np.arange(BIRDS), len(ends))
    for drift, constant in DRIFTS.items():
        power = noise(rng, runs * BIRDS, constant)[:, ends].reshape(runs, -1)
        false, naive = rates("contrast --between x --unit bird", x=late, bird=bird, y=power)
        report("stages", drift, false, naive)
        yield false <= MOST_FALSE + allowance(MOST_FALSE, runs)
    for (name, (_, chosen)), (drift, constant) in itertools.product(learners.items(),
                                                                    DRIFTS.items()):
        false, naive = rates("contrast --between x --interleaved", x=chosen,
                             y=noise(rng, runs, constant))
        report(name, drift, false, naive)
        yield false <= MOST_FALSE + allowance(MOST_FALSE, runs)


def main(runs=FULL_RUNS):
    rng = np.random.default_rng(1)
    learners = {name: learner(options, runs) for name, options in LEARNERS.items()}
    met = [*calibrate_correlate(rng, runs, learners), *calibrate_contrast(rng, runs, learners)]
    sys.exit(0 if all(met) else f"{met.count(False)} of {len(met)} bounds were missed")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
