"""qlearn --prior cohort against quadrature: `check_cohort.py CHECK`."""
import sys
from pathlib import Path

import numpy as np
from numpy.testing import assert_allclose
from scipy import special, stats

from choice_common import qlearn

RNG = np.random.default_rng(5)
SHARES = (0.5, 0.025, 0.975)


def sampled(text, responses, options="", **covariates):
    """`responses` has an array for each subject, and a covariate has a value for each."""
    Path("test.model").write_text(text)
    counts = [len(each) for each in responses]
    table = {name: np.repeat(values, counts).tolist()
             for name, values in {"subject": range(len(counts)), **covariates}.items()}
    table["choice"] = table["y"] = np.concatenate(responses).astype(float).tolist()
    return qlearn(f"--model test.model --by subject --prior cohort --draws 8000 {options}", table)


def assert_quantiles(found, grid, weights):
    """The median and the interval's ends cut off the right shares of the true posterior."""
    shares = np.interp(found, grid, (np.cumsum(weights) - weights / 2) / weights.sum())
    assert_allclose(shares[0], SHARES[0], atol=0.03)
    assert_allclose(shares[1:], SHARES[1:], atol=0.011)


def estimates(table, name, row):
    return [table[name + ending][row] for ending in ("", "_low", "_high")]


def compare_with_grid(out, log_likelihoods, positions, to_value, log_prior, unit=1, spread=4):
    """For one parameter. `log_likelihoods` is by subject and position, `unit` is the SD of the
    spread's prior, and `spread` is the largest that matters."""
    centres, spreads = positions[::4], (np.arange(80) + 0.5) * spread / 80
    likelihoods = np.exp(log_likelihoods - log_likelihoods.max(1, keepdims=True))
    scores = (positions - centres[:, None, None]) / spreads[:, None]
    normals = special.softmax(-scores ** 2 / 2, 2)
    marginals = normals @ likelihoods.T + 1e-300
    weights = special.softmax(np.log(marginals).sum(2) + log_prior(centres)[:, None]
                              - (spreads / unit) ** 2 / 2)
    assert_quantiles(estimates(out["cohort"], "centre", 0), to_value(centres), weights.sum(1))
    assert_quantiles(estimates(out["cohort"], "spread", 0), spreads, weights.sum(0))
    for subject, likelihood in enumerate(likelihoods):
        own = np.tensordot(weights / marginals[:, :, subject], normals) * likelihood
        assert_quantiles(estimates(out["fits"], "p", subject), to_value(positions), own)


def rates():
    """Subjects with strong data, with hardly any, and at the ceiling, under a lopsided prior."""
    responses = [RNG.random(count) < rate for count, rate in
                 ((200, 0.7), (30, 1), (2, 0.5), (15, 0.4), (60, 0.8), (8, 0.9))]
    out = sampled("parameter p in 0,1 ~ beta(2, 5)\ny ~ bernoulli(p)\n", responses)
    logits = np.linspace(-12, 12, 1201)
    log_likelihoods = np.array([stats.binom.logpmf(each.sum(), len(each), special.expit(logits))
                                for each in responses])
    compare_with_grid(out, log_likelihoods, logits, special.expit,
                      lambda x: -2 * np.logaddexp(0, -x) - 5 * np.logaddexp(0, x))


def funnel():
    """Subjects who are all alike, so that the spread's posterior reaches zero."""
    responses = [RNG.normal(0, 2, 12) for _ in range(15)]
    out = sampled("parameter p in 0,inf ~ gamma(3, 1)\ny ~ normal(0, p)\n", responses)
    logs = np.linspace(-2, 3, 2001)
    log_likelihoods = np.array([stats.norm.logpdf(each[:, None], 0, np.exp(logs)).sum(0)
                                for each in responses])
    compare_with_grid(out, log_likelihoods, logs, np.exp, lambda x: 3 * x - np.exp(x), spread=0.8)


def modes():
    """The data say nothing of the parameter's sign, and the prior favours one."""
    responses = [RNG.normal(size, 1, 10) for size in (1, 1.5, 2, 1)]
    out = sampled("parameter p ~ normal(0.5, 1.5)\ny ~ normal(abs(p), 1)\n", responses)
    values = np.linspace(-20, 20, 2001)
    log_likelihoods = np.array([stats.norm.logpdf(each[:, None], abs(values)).sum(0)
                                for each in responses])
    compare_with_grid(out, log_likelihoods, values, lambda x: x,
                      stats.norm(0.5, 1.5).logpdf, unit=1.5, spread=6)


def effects():
    """Given the spread, a normal model's coefficients are exactly normal."""
    age, group = RNG.uniform(20, 70, 14), np.array(["patient", "control"] * 7)
    truth = 1 + 0.05 * (age - 45) - 1.5 * (group == "patient") + RNG.normal(0, 0.6, 14)
    responses = RNG.normal(truth[:, None], 1, (14, 4))
    out = sampled("parameter p ~ normal(0, 2)\ny ~ normal(p, 1)\n", responses,
                  "--effects p=age,p=group", age=age, group=group)
    assert list(out["cohort"]["parameter"]) == ["p", "p:age", "p:group=patient"]
    design = np.c_[np.ones(14), age - age.mean(), group == "patient"]
    prior = np.diag([2, 1 / age.std(ddof=1), 2]) ** 2
    spreads = (np.arange(200) + 0.5) / 50
    weights, means, sds = np.zeros(200), np.zeros((200, 3)), np.zeros((200, 3))
    for i, spread in enumerate(spreads):
        total = design @ prior @ design.T + np.eye(14) * (spread ** 2 + 1 / 4)
        gain = prior @ design.T @ np.linalg.inv(total)
        weights[i] = stats.multivariate_normal.pdf(responses.mean(1), cov=total)
        means[i], sds[i] = gain @ responses.mean(1), np.diag(prior - gain @ design @ prior) ** 0.5
    weights *= stats.norm.pdf(spreads, 0, 2)
    assert_quantiles(estimates(out["cohort"], "spread", 0), spreads, weights)
    for row in range(3):
        grid = means[0, row] + sds[0, row] * np.linspace(-20, 20, 800)
        assert_quantiles(estimates(out["cohort"], "centre", row), grid,
                         stats.norm.pdf(grid[:, None], means[:, row], sds[:, row]) @ weights)


def paired_rates():
    """One trial says nothing of the rates, so the two-rate model's posterior is its prior."""
    table = {"subject": [1, 2, 3], "choice": [0, 1, 0], "reward": [1, 0, 1]}
    draws = qlearn("--by subject --prior cohort --prior alpha_neg=beta:2,6 --draws 8000",
                   table)["draws"]
    for name, prior in {"alpha_pos": stats.beta(1.1, 1.1), "alpha_neg": stats.beta(2, 6),
                        "beta": stats.gamma(1.2, scale=5), "logit_mean_spread": stats.halfnorm,
                        "logit_difference_spread": stats.halfnorm}.items():
        assert stats.kstest(draws[name], prior.cdf).statistic < 0.03, name
    assert_allclose(draws["bias"], draws["alpha_pos"] - draws["alpha_neg"])


if __name__ == "__main__":
    for check in sys.argv[1:]:
        globals()[check]()
