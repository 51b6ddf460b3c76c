"""Checks of simulate bandit against its description. Usage: check_bandit.py NAME."""
import sys

import numpy as np
from scipy import signal, special

import peck_stream


def columns(table, *names):
    return [np.array(table[name], float) for name in names]


def learner():
    """Values follow the rule, and choices and rewards their probabilities."""
    trials = peck_stream.run("simulate bandit --trials 40000 --missed 0.1 --alpha-pos 0.05,0.45 "
                             "--alpha-neg 0.45,0.05 --beta 2,5")["trials"]
    correct, reward = columns(trials, "correct", "reward")
    pos, neg, beta = np.linspace([0.05, 0.45, 2], [0.45, 0.05, 5], 40000).T
    q, values = [0.0, 0.0], []
    for t in range(40000):
        values.append(list(q))
        if trials["choice"][t]:
            arm = ["S+", "S-"].index(trials["choice"][t])
            q[arm] += (pos[t] if reward[t] >= q[arm] else neg[t]) * (reward[t] - q[arm])
    plus, minus = np.transpose(values)
    np.testing.assert_allclose(columns(trials, "true_q_S+", "true_q_S-"), [plus, minus], atol=1e-9)
    assert abs(np.nanmean(correct - special.expit(beta * (plus - minus)))) < 0.006
    assert abs(np.isnan(correct).mean() - 0.1) < 0.006
    assert abs(reward[correct == 1].mean() - 0.8) < 0.01
    assert abs(reward[correct == 0].mean() - 0.2) < 0.02


def spectrum():
    """The background is 1/f, the mains stand out, and gamma follows value as stated."""
    streams = peck_stream.run("simulate bandit --lfp --trials 100 --session-trials 100 "
                              "--coupling 2 --artefacts 0")
    samples = streams["signal"].values
    iti, outcome, value = columns(streams["trials"], "iti_time", "outcome_time", "true_q_S+")

    def density(times):
        cuts = np.stack([samples[int(t * 2000):][:1000] for t in times])
        return signal.periodogram(cuts, 2000, "hann", detrend="linear", axis=1)[1].mean(2)

    hz = np.arange(501) * 2
    rest, after = density(iti + 3).mean(0), density(outcome + 0.05)
    np.testing.assert_allclose((rest * hz)[[3, 5, 10, 20, 35]], 500, rtol=0.2)
    assert rest[25] > 10 * rest[20]
    gamma = (hz >= 31) & (hz <= 80) & (abs(hz - 50) > 5)
    slope, intercept = np.polyfit(value, after[:, gamma].mean(1) / rest[gamma].mean(), 1)
    assert abs(slope - 2) < 0.3 and abs(intercept - 1.3) < 0.2, (slope, intercept)


globals()[sys.argv[1]]()
