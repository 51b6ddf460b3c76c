"""How often qlearn finds a drifting bias, and what --start does: `calibrate_drift.py [RUNS]`.

Prints the tables of qlearn(1), and fails if a rate misses its bound. The programs must be on PATH.
"""
import sys

import numpy as np

from calibrate_statistics import FULL_RUNS, LEARNERS, MOST_FALSE, allowance, report
from choice_common import exported

LEAST_FOUND = 0.7
MOST_FALSE_IF_STEEP = 0.1
NULLS = {name: LEARNERS[name] for name in ("0.01", "0.1", "0.3/0.1")}
STEEP = "--alpha-pos 0.3 --alpha-neg 0.1 --beta 1,8"
DRIFTING = "--alpha-pos 0.05,0.45 --alpha-neg 0.45,0.05 --beta 2,5"


def staged(learner, runs, options, table):
    return exported(f"simulate bandit --runs {runs} {learner} |"
                    f" qlearn --by run --stages 10 {options} | plot-export -t {table}")


def calibrate_drift(runs):
    """Yields whether each bound is met."""
    report("rates", "p", "naive")
    for name, learner in {"drifting": DRIFTING, **NULLS, "steep": STEEP}.items():
        # 19 replicas are the fewest that can give p <= 0.05, but so few cost some power.
        quick = f"--resamples {39 if name == 'drifting' else 19}"
        drift = staged(learner, runs, quick if runs < FULL_RUNS else "", "drift")
        found, naive = (np.mean(drift[column] <= 0.05) for column in ("p", "p_naive"))
        report(name, found, naive)
        most = MOST_FALSE if name in NULLS else MOST_FALSE_IF_STEEP
        yield (found >= LEAST_FOUND - allowance(LEAST_FOUND, runs) if name == "drifting"
               else found <= most + allowance(most, runs))


def compare_starts(runs):
    """Yields whether the default invents the least bias in a learner that has none."""
    report("start", 1, 4, 7, 10)
    late = []
    for start in ("history", "carry", "reset"):
        fits = staged(LEARNERS["0.01"], runs, f"--start {start} --resamples 0", "fits")
        biases = fits["bias"].reshape(runs, 10).mean(axis=0)
        report(start, *(f"{bias:.2f}" for bias in biases[::3]))
        late.append(biases[3:].mean())
    yield abs(late[0]) < 0.1 and late == sorted(late)


def main(runs=FULL_RUNS):
    met = [*compare_starts(runs), *calibrate_drift(runs)]
    sys.exit(0 if all(met) else f"{met.count(False)} of {len(met)} bounds were missed")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
