"""The files of models/ in plain Python, written from their descriptions.

Each is a function of its parameters and of a Task. It asks the task for every response, giving its
odds. While a task is first played it draws them, and afterwards it scores the same ones.
"""
from types import SimpleNamespace

import numpy as np
from scipy.special import expit, softmax


class Task:
    """A bandit whose odds of reward, 0.8 or 0.2, are shuffled every 40 trials."""

    def __init__(self, rng, count, arms=2):
        self.rng, self.arms, self.nll, self.row = rng, arms, 0.0, None
        self.rows = [{} for _ in range(count)]

    def __iter__(self):
        self.nll = 0.0
        for t, self.row in enumerate(self.rows):
            if t % 40 == 0:
                self.pay = self.rng.permutation([0.8] + [0.2] * (self.arms - 1))
            yield t

    def given(self, column, draw):
        """Something that the task decides."""
        if column not in self.row:
            self.row[column] = draw()
        return self.row[column]

    def chance(self, column, p):
        return self.given(column, lambda: int(self.rng.random() < p))

    def choose(self, odds, column="choice", scored=True):
        choice = self.given(column, lambda: min(
            int(np.searchsorted(np.cumsum(odds), self.rng.random())), len(odds) - 1))
        self.nll -= np.log(odds[choice]) * scored
        return choice

    def play(self, odds):
        choice = self.choose(odds)
        return choice, self.chance("reward", self.pay[choice])

    def columns(self):
        return {name: [row[name] for row in self.rows] for name in self.rows[0]}


def two_rate(p, task):
    q = np.zeros(task.arms)
    for _ in task:
        c, r = task.play(softmax(p.beta * q))
        q[c] += (p.alpha_pos if r >= q[c] else p.alpha_neg) * (r - q[c])


def one_rate(p, task):
    two_rate(SimpleNamespace(alpha_pos=p.alpha, alpha_neg=p.alpha, beta=p.beta), task)


def with_habits(p, task):
    q, trace, first = np.zeros(task.arms), np.zeros(task.arms), np.eye(task.arms)[0]
    for _ in task:
        odds = softmax(p.beta * q + p.trace_weight * trace + p.side * first)
        c, r = task.play((1 - p.lapse) * odds + p.lapse / task.arms)
        q[c] += p.alpha * (r - q[c])
        trace += p.trace_rate * (np.eye(task.arms)[c] - trace)


def hetlearn(p, task):
    rates = np.array([0.3, 0.575, 0.85])
    q, values, errors = np.zeros(task.arms), np.zeros((task.arms, 3)), {}
    for _ in task:
        c, r = task.play(softmax(p.beta * q))
        miss = r - values[c]
        errors[c] = (1 - p.tau) * errors.get(c, miss ** 2) + p.tau * miss ** 2
        values[c] += rates * miss
        q[c] = np.average(values[c], weights=1 / errors[c] if errors[c].all() else errors[c] == 0)


def confirmation(p, task):
    q = np.zeros(2)
    for _ in task:
        forced = task.chance("forced", 0.3)
        c = task.choose([0.5, 0.5] if forced else softmax(p.beta * q), scored=not forced)
        for arm, column, side in ((c, "reward", 1), (1 - c, "other", -1)):
            news = task.chance(column, task.pay[arm]) - q[arm]
            free_rate = p.alpha_confirm if side * news > 0 else p.alpha_disconfirm
            q[arm] += (p.alpha_forced if forced else free_rate) * news


def pearce_hall(p, task):
    q, attention = np.zeros(task.arms), np.ones(task.arms)
    for _ in task:
        c, r = task.play(softmax(p.beta * q))
        q[c], attention[c] = (q[c] + p.kappa * attention[c] * (r - q[c]),
                              p.eta * abs(r - q[c]) + (1 - p.eta) * attention[c])


def kalman(p, task):
    mean, variance = np.zeros(task.arms), np.ones(task.arms)
    for _ in task:
        c, r = task.play(softmax(p.beta * mean + p.exploration * np.sqrt(variance)))
        precision = 1 / variance[c] + 1
        mean[c], variance[c] = (mean[c] / variance[c] + r) / precision, 1 / precision
        variance += p.volatility


def hidden_state(p, task):
    n = task.arms
    moves = np.where(np.eye(n), 1 - p.hazard, p.hazard / (n - 1))
    pays = np.where(np.eye(n), p.reliability, 1 - p.reliability)  # by arm, then which is good
    belief = np.full(n, 1 / n)
    for _ in task:
        c, r = task.play(softmax(p.beta * belief))
        joint = belief * (pays[c] if r else 1 - pays[c])
        belief = moves @ joint / joint.sum()


def win_stay(p, task):
    odds = np.full(task.arms, 1 / task.arms)
    for _ in task:
        c, r = task.play(odds)
        leave = 1 - p.win_stay if r else p.lose_shift
        odds = np.full(task.arms, leave / (task.arms - 1))
        odds[c] = 1 - leave


def go_nogo(p, task):
    """Cues 0 and 1 can win and the others lose; the odd cues ask for go."""
    for t in task:
        if t % 120 == 0:
            q, v = np.zeros((4, 2)), np.zeros(4)
        task.given("block", lambda: t // 120)
        cue = task.given("cue", lambda: int(task.rng.integers(4)))
        go = expit(p.beta * (q[cue, 1] - q[cue, 0]) + p.go_bias + p.pavlovian * v[cue])
        c = task.choose([1 - go, go])
        r = task.given("reward", lambda: int(task.rng.random() < (0.8 if c == cue % 2 else 0.2))
                       - (cue >= 2))
        q[cue, c] += p.alpha * (r - q[cue, c])
        v[cue] += p.alpha * (r - v[cue])


def two_step(p, task):
    """The first arm usually leads to the second state."""
    q, q2, counts = np.zeros(2), np.zeros((2, 2)), np.zeros((2, 2))
    for t in task:
        if t % 25 == 0:
            pay = task.rng.uniform(0.1, 0.9, (2, 2))
        straight = {1: 0.7, 0: 0.5, -1: 0.3}[np.sign(2 * np.trace(counts) - counts.sum())]
        planned = np.where(np.eye(2), straight, 1 - straight) @ q2.max(axis=1)
        c = task.choose(softmax(p.beta * (p.w * planned + (1 - p.w) * q)))
        s = task.chance("state", 0.3 if c else 0.7)
        c2 = task.choose(softmax(p.beta2 * q2[s]), "choice2")
        r = task.chance("reward", pay[s, c2])
        q[c] += p.alpha * (q2[s, c2] - q[c]) + p.alpha * getattr(p, "lambda") * (r - q2[s, c2])
        q2[s, c2] += p.alpha * (r - q2[s, c2])
        counts[c, s] += 1


def regression(p, task):
    past = []
    for _ in task:
        logits = np.zeros(task.arms)
        for lag, (c, r) in enumerate(past[:-6:-1], 1):
            logits[c] += getattr(p, f"{'paid' if r else 'unpaid'}_{lag}")
        past.append(task.play(softmax(logits)))


def prediction(p, task):
    estimate, mean = 50, 50
    for t in task:
        mean = task.rng.uniform(20, 80) if t % 15 == 0 else mean
        said = task.given("prediction", lambda: task.rng.normal(estimate, p.noise))
        task.nll += ((said - estimate) / p.noise) ** 2 / 2 + np.log(p.noise * np.sqrt(2 * np.pi))
        outcome = task.given("reward", lambda: 100.0 * t if t < 2 else
                             float(np.clip(task.rng.normal(mean, 8), 0, 100)))
        estimate += p.alpha * (outcome - estimate)


LAGS = {f"{kind}_{lag}": weight / lag for kind, weight in (("paid", 1.5), ("unpaid", -0.6))
        for lag in range(1, 6)}

# qlearn's options: the function, and parameters for it.
MODELS = {
    "one-rate": (one_rate, dict(alpha=0.3, beta=4)),
    "two-rate": (two_rate, dict(alpha_pos=0.5, alpha_neg=0.15, beta=4)),
    "hetlearn": (hetlearn, dict(beta=4, tau=0.2)),
    "confirmation --forced forced --unchosen other": (
        confirmation, dict(alpha_confirm=0.4, alpha_disconfirm=0.15, alpha_forced=0.25, beta=3)),
    "pearce-hall": (pearce_hall, dict(kappa=0.7, eta=0.3, beta=4)),
    "kalman": (kalman, dict(volatility=0.15, beta=5, exploration=0.8)),
    "hidden-state": (hidden_state, dict(reliability=0.8, hazard=0.08, beta=2.5)),
    "win-stay": (win_stay, dict(win_stay=0.85, lose_shift=0.4)),
    "go-nogo --context cue --reset block": (
        go_nogo, dict(alpha=0.2, beta=3, go_bias=0.4, pavlovian=1.2)),
    "two-step": (two_step, {"alpha": 0.4, "lambda": 0.6, "w": 0.55, "beta": 6, "beta2": 4}),
    "regression": (regression, LAGS),
    "prediction": (prediction, dict(alpha=0.6, noise=5)),
    "one-rate --with trace,lapse,side": (
        with_habits, dict(alpha=0.4, beta=7, trace_rate=0.3, trace_weight=1.5, side=0.6,
                          lapse=0.1)),
}
