"""How often 95% intervals of --prior cohort hold the truth: `calibrate_cohort.py [RUNS [SEED]]`.

Each cohort's centres and spreads are drawn from the two-rate model's priors, and its subjects play
200 trials with reversals. Prints the table of docs/error-rates.md. The programs must be on PATH.
"""
import sys

import numpy as np
from scipy import special

from choice_common import qlearn

NAMES = "alpha_pos", "alpha_neg", "bias", "beta"
TRIALS, BLOCK = 200, 50
LEAST_HELD = 0.92


def values_of(mean, difference, log_beta):
    pos, neg = special.expit([mean + difference / 2, mean - difference / 2])
    return np.array([pos, neg, pos - neg, np.exp(log_beta)])


def played(rng, pos, neg, beta):
    each, q = np.arange(len(beta)), np.zeros((len(beta), 2))
    choices, rewards = np.zeros((2, len(beta), TRIALS), int)
    for t in range(TRIALS):
        choices[:, t] = rng.logistic(size=len(beta)) < beta * (q[:, 1] - q[:, 0])
        choice = choices[:, t]
        rewards[:, t] = rng.random(len(beta)) < np.where((choice + t // BLOCK) % 2, 0.2, 0.8)
        rpe = rewards[:, t] - q[each, choice]
        q[each, choice] += np.where(rpe >= 0, pos, neg) * rpe
    return {"subject": np.repeat(each, TRIALS).tolist(), "choice": choices.ravel().tolist(),
            "reward": rewards.ravel().tolist()}


def inside(truth, table, name):
    return (table[f"{name}_low"] <= truth) & (truth <= table[f"{name}_high"])


def shares_held(rng, size):
    """Of one cohort's subjects' values, centres and spreads."""
    pos, neg = special.logit(rng.beta(1.1, 1.1, 2))
    centres = np.array([(pos + neg) / 2, pos - neg, np.log(rng.gamma(1.2, 5))])
    spreads = abs(rng.normal(size=3))
    own = values_of(*rng.normal(centres, spreads, (size, 3)).T)
    out = qlearn("--by subject --arms 0,1 --prior cohort", played(rng, *own[[0, 1, 3]]))
    of_rate = np.hypot(spreads[0], spreads[1] / 2)
    return (np.mean([inside(truth, out["fits"], name) for truth, name in zip(own, NAMES)]),
            inside(values_of(*centres), out["cohort"], "centre").mean(),
            inside([of_rate, of_rate, np.nan, spreads[2]], out["cohort"], "spread")[[0, 3]].mean())


def main(runs=200, seed=1):
    rng = np.random.default_rng(seed)
    missed = 0
    for size in 10, 20:
        held = np.array([shares_held(rng, size) for _ in range(runs)])
        print("{} subjects: their values {:.1%}, centres {:.1%}, spreads {:.1%}".format(
            size, *held.mean(0)), flush=True)
        missed += np.sum(held.mean(0) + 2 * held.std(0) / np.sqrt(runs) < LEAST_HELD)
    sys.exit(f"{missed} shares are too low" if missed else 0)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
