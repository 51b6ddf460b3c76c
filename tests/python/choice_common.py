"""The choice models of qlearn(1) in plain Python, a trial at a time, and ways to run qlearn."""
import csv
import io
import math
from dataclasses import dataclass

import numpy as np
from scipy import optimize, special, stats

import peck_stream


@dataclass
class Trial:
    choice: int = None  # None when missed
    reward: float = None
    context: int = 0
    block: int = 0
    forced: bool = False
    unchosen: dict = None  # outcomes by arm


class Agent:
    """With `rates`, each arm's value is a vote of sublearners."""

    def __init__(self, arms=2, rates=None, **parameters):
        self.arms, self.rates = arms, rates
        self.p = {"stickiness": 0, "decay": 0, "q0": 0, **parameters}
        self.block, self.contexts = None, {}

    def state(self, trial):
        if trial.block != self.block:
            self.block, self.contexts = trial.block, {}
        if trial.context not in self.contexts:
            self.contexts[trial.context] = {
                "q": np.full(self.arms, float(self.p["q0"])), "previous": None,
                "v": np.full((self.arms, len(self.rates or ())), float(self.p["q0"])),
                "e": [None] * self.arms}
        return self.contexts[trial.context]

    def predict(self, trial):
        """Each arm's value and log probability."""
        state = self.state(trial)
        logits = self.p["beta"] * state["q"]
        if state["previous"] is not None:
            logits[state["previous"]] += self.p["stickiness"]
        return state["q"].copy(), logits - np.logaddexp.reduce(logits)

    def vote(self, state, arm, outcome):
        errors, tau = outcome - state["v"][arm], self.p["tau"]
        former = np.mean(errors ** 2) if state["e"][arm] is None else state["e"][arm]
        recent = state["e"][arm] = (1 - tau) * former + tau * errors ** 2
        state["v"][arm] += np.array(self.rates) * errors
        weights = 1 / recent if recent.all() else recent == 0
        state["q"][arm] = np.average(state["v"][arm], weights=weights)

    def learn(self, trial):
        state = self.state(trial)
        if trial.choice is None:
            return
        state["previous"] = trial.choice
        for arm in range(self.arms):
            outcome = trial.reward if arm == trial.choice else (trial.unchosen or {}).get(arm)
            if outcome is not None and self.rates:
                self.vote(state, arm, outcome)
            elif outcome is not None:
                rpe = outcome - state["q"][arm]
                state["q"][arm] += self.p["alpha_pos" if rpe >= 0 else "alpha_neg"] * rpe
            elif arm != trial.choice:
                state["q"][arm] *= 1 - self.p["decay"]
                state["v"][arm] *= 1 - self.p["decay"]

    def replay(self, trials):
        """Each trial's values, and the log probability of its choice (NaN if it is not scored)."""
        values, scores = [], []
        for trial in trials:
            q, log_p = self.predict(trial)
            values.append(q)
            scores.append(math.nan if trial.choice is None or trial.forced else log_p[trial.choice])
            self.learn(trial)
        return np.array(values), np.array(scores)

    def nll(self, trials):
        return -np.nansum(self.replay(trials)[1])


def play(agent, rng, count, contexts=1, block=math.inf, odd=0.0, outcomes=(0, 1)):
    """A share `odd` of trials is missed, forced, without an outcome, or shows other outcomes."""
    pay = np.linspace(0.2, 0.8, agent.arms)
    trials = []
    for t in range(count):
        trial = Trial(context=int(rng.integers(contexts)), block=int(t // block))
        missed, trial.forced, blank, full = (rng.random(4) < odd).tolist()
        chances = np.exp(agent.predict(trial)[1])
        shown = [outcomes[int(paid)] for paid in rng.random(agent.arms) < pay]
        if not missed:
            trial.choice = int(rng.choice(agent.arms, p=None if trial.forced else chances))
            trial.reward = None if blank else shown[trial.choice]
            trial.unchosen = dict(enumerate(shown)) if full else None
        agent.learn(trial)
        trials.append(trial)
    return trials


def table_of(subjects, arms=2):
    """Columns for several subjects' trials. The outcomes shown are in `shown0` and so on."""
    rows = [(number, trial) for number, trials in enumerate(subjects) for trial in trials]
    table = {"subject": [number for number, _ in rows]}
    for name in ("choice", "reward", "context", "block"):
        table[name] = [getattr(trial, name) for _, trial in rows]
    table["forced"] = [int(trial.forced) for _, trial in rows]
    for arm in range(arms):
        table[f"shown{arm}"] = [(trial.unchosen or {}).get(arm) for _, trial in rows]
    return table


def qlearn(options, table, batch=4096):
    """Each table that qlearn writes, as arrays by column, with NaN for a missing number."""
    writer = peck_stream.Writer(main="trials")
    for start in range(0, len(table["choice"]), batch):
        writer.rows({name: cells[start:start + batch] for name, cells in table.items()})
    streams = peck_stream.run(f"qlearn {options}", writer.close())
    return {name: {column: as_array(cells) for column, cells in columns.items()}
            for name, columns in streams.items()}


def as_array(cells):
    try:
        return np.array([math.nan if cell in (None, "") else cell for cell in cells], float)
    except ValueError:
        return np.array([cell or "" for cell in cells])


def read_csv(text):
    header, *rows = csv.reader(io.StringIO(text))
    return {name: as_array(cells) for name, cells in zip(header, zip(*rows))}


def exported(pipeline):
    """The CSV that a pipeline prints, as arrays by column."""
    return read_csv(peck_stream.output(pipeline).decode())


def fix(parameters):
    return "--fix " + ",".join(f"{name}={float(value)!r}" for name, value in parameters.items())


def log_prior(name, value):
    """The default priors, for rewards of 0 and 1."""
    if name == "beta":
        return stats.gamma.logpdf(value, 1.2, scale=5)
    if name == "stickiness":
        return stats.norm.logpdf(value, 0, 2)
    return stats.beta.logpdf(value, 1.1, 1.1)


def polish(cost, start):
    """The least value of cost(parameters) that SciPy finds from a dict of parameters."""
    maps = {"beta": (np.log, np.exp), "stickiness": (float, float)}
    maps = {name: maps.get(name, (special.logit, special.expit)) for name in start}

    def cost_at(position):
        return cost({name: back(x) for (name, (_, back)), x in zip(maps.items(), position)})

    position = [forth(start[name]) for name, (forth, _) in maps.items()]
    return optimize.minimize(cost_at, position, method="BFGS", options={"gtol": 1e-3}).fun


def grid_nll(trials, alpha_pos, alpha_neg, beta):
    """The plain two-armed model's nll, for arrays of parameters that broadcast together."""
    q = [np.zeros(np.broadcast(alpha_pos, alpha_neg).shape) for _ in range(2)]
    nll = 0
    for trial in trials:
        nll = nll + np.logaddexp(0, beta * (q[1 - trial.choice] - q[trial.choice]))
        rpe = trial.reward - q[trial.choice]
        q[trial.choice] += np.where(rpe >= 0, alpha_pos, alpha_neg) * rpe
    return nll
