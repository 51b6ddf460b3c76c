"""Checks hetlearn and kalman against plain loops and SciPy: `check_learners.py CHECK`."""
import sys

import numpy as np
from numpy.testing import assert_allclose
from scipy import linalg, optimize, stats

from peck_stream import Writer, output, run

RNG = np.random.default_rng(4)
VARIANCES = "--volatility 1.5 --stochasticity 2.5"
LEARNERS = ["hetlearn", "hetlearn --readout best", f"kalman {VARIANCES}", "kalman --estimate als",
            f"kalman --estimate particles {VARIANCES}"]


def stream(batch=10**6, **columns):
    writer = Writer("trials")
    columns = {name: [None if x != x else x for x in np.asarray(cells).tolist()]
               for name, cells in columns.items()}
    for first in range(0, len(columns["reward"]), batch):
        writer.rows({name: cells[first:first + batch] for name, cells in columns.items()})
    return writer.close()


def through(command, **columns):
    table = run(command, stream(**columns))["trials"]
    return {name: np.array(cells, float) for name, cells in table.items()}


def walk(count):
    return RNG.normal(0, 1, count).cumsum() + RNG.normal(0, 1.5, count)


def vote(rewards, rates, tau, start=0.0, best=False):
    """A row a trial: the estimate, the learning rate and the weights."""
    values, records, rows = np.full(len(rates), start), None, []
    for reward in rewards:
        errors = reward - values
        records = errors**2 if records is None else (1 - tau) * records + tau * errors**2
        values = values + rates * errors
        weights = np.eye(len(rates))[records.argmin()] if best else 1 / records / sum(1 / records)
        rows.append([weights @ values, weights @ rates, *weights])
    return np.array(rows)


def check_vote():
    rewards = walk(203)
    for count in 1, 3, 4, 9:
        for readout in "vote", "best":
            rates = RNG.uniform(0, 1, count)
            got = through(f"hetlearn --rates {','.join(map(str, rates))} --tau 0.23 --v0 -2 "
                          f"--readout {readout}", reward=rewards)
            want = vote(rewards, rates, 0.23, -2.0, readout == "best")
            names = ["estimate", "learning_rate"] + [f"weight_{i + 1}" for i in range(count)]
            assert_allclose(np.column_stack([got[name] for name in names]), want, atol=1e-11)
            assert_allclose(got["prediction"], [-2, *want[:-1, 0]], atol=1e-11)
            assert_allclose(got["rpe"], rewards - got["prediction"], atol=1e-11)


def check_posterior():
    """The filter must equal the Gaussian posterior, worked out from the joint covariance."""
    rewards, (volatility, stochasticity) = walk(40), RNG.uniform(0.1, 3, (2, 40))
    got = through("kalman --volatility v --stochasticity s --c0 2 --v0 1", reward=rewards,
                  v=volatility, s=stochasticity)
    spread = 2 + volatility.cumsum()
    for n in range(1, 41):
        states = np.minimum.outer(spread[:n], spread[:n])
        weights = linalg.solve(states + np.diag(stochasticity[:n]), states[-1])
        assert_allclose(got["estimate"][n - 1], 1 + weights @ (rewards[:n] - 1), atol=1e-9)
        assert_allclose(got["uncertainty"][n - 1], states[-1, -1] - weights @ states[-1], atol=1e-9)


def check_als():
    """The design comes from the helper's impulse responses, and not from the closed form."""
    to_step = 0.5**np.arange(80)
    to_noise = np.diff(to_step, prepend=0)
    design = [[h[j:] @ h[:80 - j] for h in (to_step, to_noise)] for j in range(10)]
    for rewards in walk(150), RNG.normal(0, 1, 150), RNG.normal(0, 1, 150).cumsum().cumsum():
        got = through("kalman --estimate als", reward=rewards)
        errors = rewards - [0, *vote(rewards, np.array([0.5]), 1)[:-1, 0]]
        value = uncertainty = 0
        found = None
        for n, reward in enumerate(rewards, 1):
            gain = 0.5
            if found is not None:
                gain = (uncertainty + found[0]) / (uncertainty + sum(found))
                uncertainty = (1 - gain) * (uncertainty + found[0])
            value += gain * (reward - value)
            assert_allclose(got["estimate"][n - 1], value, atol=1e-8)
            if n >= 10:
                covariances = [np.mean(errors[j:n] * errors[:n - j]) for j in range(10)]
                found = linalg.lstsq(design, covariances)[0]
                found = found if min(found) >= 0 else np.where(found < 0, 0, sum(found))
                assert_allclose([got["volatility_estimate"][n - 1],
                                 got["stochasticity_estimate"][n - 1]], found, atol=1e-8)


def check_particles():
    """Many particles must agree with importance sampling over whole paths of the variances."""
    rewards = [1.0, -2.5, 4.0, 9.0, 3.0, 3.5, 12.0]
    got = through(f"kalman --estimate particles --particles 99999 {VARIANCES}", reward=rewards)
    variances = np.tile([[1.5], [2.5]], 400000)
    value, uncertainty, weights = 0, 0, 1
    for trial, reward in enumerate(rewards):
        variances *= 0.9 / RNG.beta(4.5, 0.5, variances.shape)
        total = uncertainty + variances.sum(0)
        weights = weights * stats.norm.pdf(reward, value, total**0.5)
        gain = (uncertainty + variances[0]) / total
        value, uncertainty = value + gain * (reward - value), gain * variances[1]
        for name, want in ("estimate", value), ("volatility_estimate", variances[0]):
            assert_allclose(got[name][trial], np.average(want, weights=weights), rtol=0.03)


def check_batches():
    rewards, groups = walk(300), RNG.integers(0, 2, 30).repeat(10)
    for learner in LEARNERS:
        tables = {output(f"{learner} --by group | plot-export",
                         stream(batch, reward=rewards, group=groups)) for batch in (1, 7, 300)}
        assert len(tables) == 1, learner


def check_missing():
    rewards = walk(120)
    absent = RNG.random(120) < 0.2
    absent[0] = True
    for learner in LEARNERS:
        got = through(learner, reward=np.where(absent, np.nan, rewards))
        for name, want in through(learner, reward=rewards[~absent]).items():
            np.testing.assert_array_equal(got[name][~absent], want)
        assert (got["estimate"] == got["prediction"])[absent].all()
        assert np.isnan([got["rpe"][absent], got["learning_rate"][absent]]).all()


def check_blank_rows():
    rewards, ones = walk(30), np.ones(30)
    for learner in "kalman", "kalman --estimate particles":
        command = f"{learner} --volatility v --stochasticity v"
        got = through(command, reward=np.r_[np.nan, rewards], v=np.r_[np.nan, ones])["estimate"]
        assert (got[1:] == through(command, reward=rewards, v=ones)["estimate"]).all()


def check_episodes():
    rewards, groups, blocks = walk(200), RNG.integers(0, 3, 200), np.arange(200) // 100
    for learner in LEARNERS[:-1]:
        got = through(f"{learner} --by group --reset block", reward=rewards, group=groups,
                      block=blocks)["estimate"]
        for group, block in np.ndindex(3, 2):
            rows = (groups == group) & (blocks == block)
            assert (got[rows] == through(learner, reward=rewards[rows])["estimate"]).all()


def check_extremes():
    most = sys.float_info.max
    cases = [np.zeros(3000), np.full(20000, 7.0), np.full(200, most), np.tile([most, -most], 200),
             walk(300) * 1e200, walk(300) * 1e-200, np.r_[walk(50), 1e300, np.zeros(3000)]]
    for learner in LEARNERS + ["kalman --volatility 0 --stochasticity 0"]:
        for rewards in cases:
            got = through(f"{learner} --truth reward", reward=rewards)
            for name, cells in got.items():
                assert np.isfinite(cells[9 if name.endswith("_estimate") else 0:]).all(), name
            assert ((got["learning_rate"] >= 0) & (got["learning_rate"] <= 1 + 1e-12)).all()
    for learner in LEARNERS:
        assert_allclose(through(learner, reward=cases[1])["estimate"][-1], 7, rtol=1e-9)
    assert_allclose(through("hetlearn --v0 7", reward=cases[1])["weight_3"], 1 / 3)


def fit(command, **columns):
    streams = run(f"{command} --fit guess", stream(**columns))
    return {name: cells[0] for name, cells in streams["fits"].items()}, streams["trials"]


def check_likelihood():
    rewards = walk(150)
    guesses = np.r_[3, vote(rewards, np.array([0.1, 0.8]), 0.3, 3.0)[:-1, 0]]
    guesses[1:] += RNG.normal(0, 0.2, 149)
    guesses[40] = np.nan

    def residuals(values):
        estimates = vote(rewards, np.asarray(values[:2]), values[2], 3.0)[:-1, 0]
        return np.delete(guesses[1:] - estimates, 39)

    found, trials = fit("hetlearn --rates 0.5,0.5", reward=rewards, guess=guesses)
    values = [found[name] for name in ("rate_1", "rate_2", "tau")]
    best = optimize.least_squares(residuals, [0.1, 0.8, 0.3], bounds=(0, 1))
    assert_allclose(values, best.x, atol=1e-4)
    nll = -stats.norm.logpdf(best.fun, 0, np.mean(best.fun**2)**0.5).sum()
    assert_allclose([found[name] for name in ("n", "parameters", "nll", "aic", "bic")],
                    [148, 4, nll, 2 * nll + 8, 2 * nll + 4 * np.log(148)], rtol=1e-7)
    assert_allclose(trials["estimate"], vote(rewards, np.array(values[:2]), values[2], 3.0)[:, 0])

    held, _ = fit("hetlearn --rates 0.2,0.7 --hold rates", reward=rewards, guess=guesses)
    assert (held["rate_1"], held["rate_2"], held["parameters"]) == (0.2, 0.7, 2)
    assert held["nll"] > found["nll"]


def check_recovery():
    rewards = walk(300)
    guesses = through("kalman --volatility 0.3 --stochasticity 2 --c0 10", reward=rewards)
    found, _ = fit("kalman --v0 0", reward=rewards, guess=guesses["prediction"])
    assert_allclose([found["volatility_scale"], found["c0"], found["n"]], [0.15, 5, 300], rtol=1e-4)


if __name__ == "__main__":
    globals()[f"check_{sys.argv[1]}"]()
