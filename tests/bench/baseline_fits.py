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
REPLICAS = 9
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


@compiled
def time_of(t, count):
    """Parameters drift in fifty steps."""
    return (t - t % max(count // 50, 1)) / count - 0.5


@compiled
def drifted(theta, used, time):
    """The rate in use. theta goes on to the trends of the mean rate, beta and the bias,
    and the bend of beta."""
    odds = theta[used] / (1 - theta[used]) * np.exp(time * (theta[3] + (0.5 - used) * theta[5]))
    return odds / (1 + odds)


@compiled
def drifted_beta(theta, time):
    return theta[2] * np.exp(time * (theta[4] + time * theta[6]))


@compiled
def drifting_cost(theta, choices, rewards):
    cost, slope = priors(theta, 2)
    for i, variance in ((3, 2.25), (4, 2.25), (5, 100.0), (6, 0.64)):
        cost += theta[i] ** 2 / variance / 2
        slope[i] = theta[i] / variance
    q, by = np.zeros(2), np.zeros((2, 7))
    for t in range(len(choices)):
        c, time = choices[t], time_of(t, len(choices))
        beta, lead = drifted_beta(theta, time), q[1 - c] - q[c]
        against = np.exp(min(beta * lead, 700))
        cost += np.log1p(against)
        pull = beta * against / (1 + against)
        slope[2] += pull * lead / theta[2]
        slope[4] += pull * lead * time
        slope[6] += pull * lead * time * time
        rpe = rewards[t] - q[c]
        used = 1 if rpe < 0 else 0
        rate = drifted(theta, used, time)
        for i in (0, 1, 3, 5):
            slope[i] += pull * (by[1 - c, i] - by[c, i])
            by[c, i] *= 1 - rate
        by_logit = rpe * rate * (1 - rate)
        by[c, used] += by_logit / (theta[used] * (1 - theta[used]))
        by[c, 3] += by_logit * time
        by[c, 5] += by_logit * time * (0.5 - used)
        q[c] += rate * rpe
    return cost, slope


@compiled
def replica(theta, pay, draws):
    q, choices, rewards = np.zeros(2), np.empty(len(draws), np.int64), np.empty(len(draws))
    for t in range(len(draws)):
        time = time_of(t, len(draws))
        beta = drifted_beta(theta, time)
        c = choices[t] = int(draws[t, 0] < 1 / (1 + np.exp(beta * (q[0] - q[1]))))
        rewards[t] = draws[t, 1] < pay[c]
        q[c] += drifted(theta, 1 if rewards[t] < q[c] else 0, time) * (rewards[t] - q[c])
    return choices, rewards


def descend(cost, start, data, bounds):
    return optimize.minimize(cost, start, data, "L-BFGS-B", jac=True, bounds=bounds)


def best_of_starts(cost, data, bounds):
    spans = {SHARE: (0.01, 0.99), GAIN: (0.5, 15), OFFSET: (-1, 1)}
    starts = RNG.uniform(*zip(*map(spans.get, bounds)), (STARTS, len(bounds)))
    return min((descend(cost, start, data, bounds) for start in starts), key=lambda fit: fit.fun)


def plain(choices, rewards, first_scored=0):
    return best_of_starts(plain_cost, (choices, rewards, first_scored), [SHARE, SHARE, GAIN])


def drift_statistic(*data):
    def fits(starts, bias_trend):
        bounds = [SHARE, SHARE, GAIN, OFFSET, OFFSET, bias_trend, (-5, 5)]
        found = [descend(drifting_cost, start, data, bounds) for start in starts]
        best = min(found, key=lambda fit: fit.fun)
        return best, [best.x] + [fit.x for fit in found if fit.fun > best.fun + 0.01]

    null, starts = fits([[*plain(*data).x, 0, 0, 0, 0], [0.2, 0.2, 3, 0, 0, 0, 0]], (0, 0))
    return 2 * (null.fun - fits(starts, OFFSET)[0].fun), null.x


def results(job, trials):
    """Each nlpp of one run, or its drift statistic and p."""
    choices, rewards = trials.choice.to_numpy(), trials.reward.to_numpy(float)
    if job == "plain":
        yield plain(choices, rewards).fun
    elif job == "rich":
        data = choices, rewards, trials.context.to_numpy()
        yield best_of_starts(rich_cost, data, [SHARE, SHARE, SHARE, GAIN, OFFSET]).fun
    elif job == "stages":
        for first in np.floor(np.linspace(0, len(choices) - WINDOW, STAGES) + 0.5).astype(int):
            yield plain(choices[:first + WINDOW], rewards[:first + WINDOW], first).fun
    else:
        real, null = drift_statistic(choices, rewards)
        pay = np.array([rewards[choices == arm].mean() for arm in range(2)])
        matched = sum(drift_statistic(*replica(null, pay, RNG.random((len(choices), 2))))[0] >= real
                      for _ in range(REPLICAS))
        yield f"{real},{(matched + 1) / (REPLICAS + 1)}"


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
    print("statistic,p" if job == "drift" else "nlpp")
    for _, trials in pd.read_csv(path).groupby("run"):
        print(*results(job, trials), sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
