"""How often qlearn finds a drifting bias: `calibrate_drift.py [WORLDS [SEED]]`.

Each world has a task, a constant bias, courses of beta and of the common rate, and habits, all with
shapes and sizes drawn at random. Twenty animals live in each. Prints the rates for
docs/error-rates.md, and fails if one is clearly too high. The programs must be on PATH.
"""
import sys

import numpy as np
from scipy import special, stats

from choice_common import qlearn

ANIMALS = 20
MOST_FALSE = {1: 0.08, 5: 0.08, ANIMALS: 0.1}


def course(rng, time, size):
    """A flat line, ramp, step, early change, bump or wander, with a range of up to `size`."""
    where, width = rng.uniform(0.1, 0.9), np.exp(rng.uniform(-5, -1.5))
    shape = (0 * time, time, special.expit((time - where) / width), np.exp(-time / (2 * width)),
             np.exp(-((time - where) / (0.05 + width)) ** 2),
             rng.normal(size=len(time)).cumsum())[rng.integers(6)]
    return (shape - shape.mean()) / max(np.ptp(shape), 1e-9) * rng.uniform(-size, size)


def world(rng):
    """Choices and rewards, by animal and trial."""
    def sometimes(value):
        return value * (rng.random() < 0.4)

    count = rng.integers(400, 1200)
    time = np.linspace(0, 1, count)
    rate = rng.normal(-1.3, 0.6) + course(rng, time, 2.5)
    gap = rng.normal(0, 0.8)
    beta = np.exp(rng.normal(1.3, 0.3) + course(rng, time, 2))
    habit = sometimes(rng.uniform(0, 1.5) + course(rng, time, 2))
    memory = rng.choice([1, rng.uniform(0.05, 0.5)])
    decay, lapse, side = map(sometimes, rng.uniform([0, 0, -0.7], [0.3, 0.15, 0.7]))
    block = rng.choice([count, rng.integers(30, 200)])
    best = rng.uniform(0.6, 0.9)
    odds = np.array([best, rng.uniform(0.1, best - 0.2)])

    each = np.arange(ANIMALS)
    q, trace = np.zeros((2, ANIMALS, 2))
    choices, rewards = np.zeros((2, ANIMALS, count), int)
    for t in range(count):
        pull = (beta[t] * q + habit[t] * trace) @ [-1, 1] + side
        choice = choices[:, t] = rng.random(ANIMALS) < lapse / 2 + (1 - lapse) * special.expit(pull)
        choice = choice.astype(int)
        rewards[:, t] = rng.random(ANIMALS) < odds[(choice + t // block) % 2]
        rpe = rewards[:, t] - q[each, choice]
        q[each, choice] += special.expit(rate[t] + np.where(rpe >= 0, gap, -gap) / 2) * rpe
        q[each, 1 - choice] *= 1 - decay
        trace += memory * (np.eye(2)[choice] - trace)
    return choices, rewards


def tested(choices, rewards):
    table = {"animal": np.indices(choices.shape)[0].ravel().tolist(),
             "choice": choices.ravel().tolist(), "reward": rewards.ravel().tolist()}
    drift = qlearn("--by animal --arms 0,1 --stages 1 --resamples 39", table)["drift"]
    return drift["p"], drift["z"]


def main(worlds=100, seed=1):
    rng = np.random.default_rng(seed)
    p, z = np.transpose([tested(*world(rng)) for _ in range(worlds)], (1, 0, 2))
    print(f"z has a mean of {z.mean():.2f} and an SD of {z.std():.2f}")
    missed = 0
    for size, most in MOST_FALSE.items():
        fired = (p if size == 1 else stats.ttest_1samp(z.reshape(-1, size), 0, axis=1)[1]) <= 0.05
        print(f"{size:2} animals: {fired.mean():.1%} of {fired.size}")
        missed += stats.binom.sf(fired.sum() - 1, fired.size, most) < 0.05
    sys.exit(f"{missed} rates are too high" if missed else 0)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
