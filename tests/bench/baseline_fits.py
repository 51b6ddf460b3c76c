"""qlearn's fits as a careful SciPy user writes them: `baseline_fits.py JOB FILE`.

Each likelihood is compiled by Numba and gives its exact gradient, and L-BFGS-B runs from ten
random starts. The job `make` writes a table for the job `rich`.
"""
import sys

import numba
import numpy as np
import pandas as pd
from scipy import optimize, special

RNG = np.random.default_rng(3)
STARTS = 10
STAGES, WINDOW = 10, 200
ARMS, CONTEXTS = 4, 3
SHARE, GAIN, OFFSET = (1e-7, 1 - 1e-7), (1e-4, 1000), (-15, 15)
SHARE_NORM = special.betaln(1.1, 1.1)
GAIN_NORM = special.gammaln(1.2) + 1.2 * np.log(5)
compiled = numba.njit(fastmath=True, cache=True)


@compiled
def priors(theta, shares):
    """Minus the log prior, and its gradient, of so many shares and then beta."""
    slope = np.zeros(len(theta))
    beta = theta[shares]
    cost = GAIN_NORM + beta / 5 - 0.2 * np.log(beta)
    slope[shares] = 0.2 - 0.2 / beta
    for i in range(shares):
        cost += SHARE_NORM - 0.1 * np.log(theta[i] * (1 - theta[i]))
        slope[i] = 0.1 / (1 - theta[i]) - 0.1 / theta[i]
    return cost, slope


@compiled
def plain_cost(theta, choices, rewards, first_scored):
    """theta is alpha_pos, alpha_neg, beta."""
    cost, slope = priors(theta, 2)
    q, by_rate = np.zeros(2), np.zeros((2, 2))
    for t in range(len(choices)):
        c = choices[t]
        if t >= first_scored:
            lead = q[1 - c] - q[c]
            against = np.exp(min(theta[2] * lead, 700))
            cost += np.log1p(against)
            other = against / (1 + against)
            for i in range(2):
                slope[i] += other * theta[2] * (by_rate[1 - c, i] - by_rate[c, i])
            slope[2] += other * lead
        rpe = rewards[t] - q[c]
        used = 1 if rpe < 0 else 0
        for i in range(2):
            by_rate[c, i] *= 1 - theta[used]
        by_rate[c, used] += rpe
        q[c] += theta[used] * rpe
    return cost, slope


@compiled
def rich_cost(theta, choices, rewards, contexts):
    """theta is alpha_pos, alpha_neg, decay, beta, stickiness."""
    cost, slope = priors(theta, 3)
    decay, beta, stickiness = theta[2:]
    cost += stickiness ** 2 / 8 + np.log(2 * np.sqrt(2 * np.pi))
    slope[4] = stickiness / 4
    q, by_share = np.zeros((CONTEXTS, ARMS)), np.zeros((CONTEXTS, ARMS, 3))
    previous, odds = np.full(CONTEXTS, -1), np.empty(ARMS)
    for t in range(len(choices)):
        c, k = choices[t], contexts[t]
        total = 0.0
        for a in range(ARMS):
            stay = (a == previous[k]) - (c == previous[k])
            odds[a] = np.exp(min(beta * (q[k, a] - q[k, c]) + stickiness * stay, 700))
            total += odds[a]
        cost += np.log(total)
        for a in range(ARMS):
            excess = odds[a] / total - (a == c)
            slope[3] += excess * q[k, a]
            slope[4] += excess * (a == previous[k])
            rpe = (rewards[t] if a == c else 0) - q[k, a]
            used = 2 if a != c else 1 if rpe < 0 else 0
            for i in range(3):
                slope[i] += excess * beta * by_share[k, a, i]
                by_share[k, a, i] *= 1 - theta[used]
            by_share[k, a, used] += rpe
            q[k, a] += theta[used] * rpe
        previous[k] = c
    return cost, slope


def descend(cost, start, data, bounds):
    return optimize.minimize(cost, start, data, "L-BFGS-B", jac=True, bounds=bounds)


def best_of_starts(cost, data, bounds):
    spans = {SHARE: (0.01, 0.99), GAIN: (0.5, 15), OFFSET: (-1, 1)}
    starts = RNG.uniform(*zip(*map(spans.get, bounds)), (STARTS, len(bounds)))
    return min((descend(cost, start, data, bounds) for start in starts), key=lambda fit: fit.fun)


def plain(choices, rewards, first_scored=0):
    return best_of_starts(plain_cost, (choices, rewards, first_scored), [SHARE, SHARE, GAIN])


def results(job, trials):
    """Each nlpp of one run."""
    choices, rewards = trials.choice.to_numpy(), trials.reward.to_numpy(float)
    if job == "plain":
        yield plain(choices, rewards).fun
    elif job == "rich":
        data = choices, rewards, trials.context.to_numpy()
        yield best_of_starts(rich_cost, data, [SHARE, SHARE, SHARE, GAIN, OFFSET]).fun
    else:
        for first in np.floor(np.linspace(0, len(choices) - WINDOW, STAGES) + 0.5).astype(int):
            yield plain(choices[:first + WINDOW], rewards[:first + WINDOW], first).fun


def make(path, runs=500, count=300):
    """Sticky, forgetful learners, all runs a trial at a time."""
    pos, neg, decay = RNG.uniform(0.05, 0.6, (3, runs))
    beta, stickiness = RNG.uniform(2, 8, (runs, 1)), RNG.normal(0.5, 0.5, (runs, 1))
    pay = RNG.uniform(0.1, 0.9, (CONTEXTS, runs, ARMS))
    q, previous = np.zeros((2, CONTEXTS, runs, ARMS))
    each, batches = np.arange(runs), []
    for k in RNG.integers(CONTEXTS, size=count):
        choice = np.argmax(beta * q[k] + stickiness * previous[k] + RNG.gumbel(size=q[k].shape), 1)
        reward = RNG.binomial(1, pay[k, each, choice])
        previous[k] = np.eye(ARMS)[choice]
        rpe = reward - q[k, each, choice]
        q[k] -= (1 - previous[k]) * decay[:, None] * q[k]
        q[k, each, choice] += np.where(rpe < 0, neg, pos) * rpe
        batches.append(pd.DataFrame(dict(run=each, context=k, choice=choice, reward=reward)))
    pd.concat(batches).sort_values("run", kind="stable").to_csv(path, index=False)


def main(job, path):
    if job == "make":
        return make(path)
    print("nlpp")
    for _, trials in pd.read_csv(path).groupby("run"):
        print(*results(job, trials), sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
