"""The baseline for the learners: `learners_numpy.py hetlearn|als|particles RUNS TRIALS`.

Simulates the world of figure 2, tracks it with NumPy vectorised over the runs, and prints the
mean squared error at each trial with its standard error.
"""
import sys

import numpy as np

VOLATILITY, STOCHASTICITY = 1.6, 0.8


def hetlearn(rewards, rng):
    rates = np.array([[0.3], [0.575], [0.85]])
    values = np.zeros((len(rates), rewards.shape[1]))
    records = np.zeros_like(values)
    estimates = np.empty_like(rewards)
    for trial, reward in enumerate(rewards):
        errors = reward - values
        records += (0.1 if trial else 1) * (errors * errors - records)
        values += rates * errors
        weights = 1 / records
        estimates[trial] = (weights * values).sum(0) / weights.sum(0)
    return estimates


def als(rewards, rng):
    trials, runs = rewards.shape
    lags = np.arange(10)
    design = np.column_stack([0.5**lags / 0.75, 0.5**lags * (1 / 3 - 1)])
    design[0, 1] = 2 / 1.5
    regression = np.linalg.pinv(design)
    errors = np.zeros((trials + 9, runs))
    products = np.zeros((10, runs))
    helper, value, uncertainty = np.zeros((3, runs))
    estimates = np.empty_like(rewards)
    for trial, reward in enumerate(rewards):
        gain = 0.5
        if trial >= 10:
            volatility, stochasticity = (regression / (trial - lags)) @ products
            total = np.maximum(volatility + stochasticity, 1e-300)
            volatility = np.minimum(np.maximum(volatility, 0), total)
            gain = (uncertainty + volatility) / (uncertainty + total)
            uncertainty = gain * (total - volatility)
        value += gain * (reward - value)
        estimates[trial] = value
        error = errors[trial + 9] = reward - helper
        helper += 0.5 * error
        products += errors[trial:trial + 10][::-1] * error
    return estimates


def particles(rewards, rng, first=(VOLATILITY, STOCHASTICITY), count=10):
    runs = rewards.shape[1]
    beliefs = np.zeros((4, count, runs))
    value, uncertainty, volatility, stochasticity = beliefs
    volatility[:], stochasticity[:] = first
    weights = np.full((count, runs), 1 / count)
    estimates = np.empty_like(rewards)
    for trial, reward in enumerate(rewards):
        # 1 / Beta(4.5, 0.5) from a normal and a gamma deviate, which is faster than rng.beta.
        normal = rng.standard_normal((2, count, runs))
        beliefs[2:] *= 0.9 + 0.45 * normal * normal / rng.standard_gamma(4.5, normal.shape)
        variance = uncertainty + volatility + stochasticity
        surprise = 0.5 * (reward - value)**2 / variance
        weights *= np.exp(surprise.min(0) - surprise) / np.sqrt(variance)
        weights /= weights.sum(0)
        uneven = np.flatnonzero((weights * weights).sum(0) > 2 / count)
        points = (np.arange(count)[:, None] + rng.random(len(uneven))) / count
        parents = (weights[:, uneven].cumsum(0)[:-1, None] < points).sum(0)
        beliefs[:, :, uneven] = beliefs[:, parents, uneven]
        weights[:, uneven] = 1 / count
        prior = uncertainty + volatility
        gain = prior / (prior + stochasticity)
        value += gain * (reward - value)
        uncertainty[:] = gain * stochasticity
        estimates[trial] = (weights * value).sum(0)
    return estimates


def main(learner, runs, trials):
    rng = np.random.default_rng(1)
    states = rng.normal(0, VOLATILITY**0.5, (trials, runs))
    states[0] = 0
    np.cumsum(states, axis=0, out=states)
    rewards = rng.normal(0, STOCHASTICITY**0.5, states.shape)
    rewards += states
    errors = {"hetlearn": hetlearn, "als": als, "particles": particles}[learner](rewards, rng)
    errors -= states
    errors *= errors
    summary = [np.arange(1, trials + 1), errors.mean(1), errors.std(1, ddof=1) / runs**0.5]
    np.savetxt(sys.stdout, np.column_stack(summary), "%.17g", ",", header="trial,mean,sem",
               comments="")


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]))
