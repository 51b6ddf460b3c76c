"""qlearn against the plain model of choice_common: `check_qlearn.py CHECK`."""
import copy
import subprocess

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special, stats

import peck_stream
from choice_common import (Agent, exported, fix, grid_nll, log_prior, play, polish, qlearn,
                           table_of)
from statistics_common import RNG, main

PLAIN = {"alpha_pos": 0.3, "alpha_neg": 0.1, "beta": 4}
RICH = {**PLAIN, "stickiness": 0.7, "decay": 0.15, "q0": 0.3}
VOTING = {"beta": 3, "stickiness": 0.4, "decay": 0.1, "q0": 0.3, "tau": 0.2}
RATES = (0.3, 0.575, 0.85)


def design(arms):
    """The options that read every column of table_of."""
    return (f"--by subject --arms {','.join(map(str, range(arms)))} --context context "
            f"--reset block --forced forced --unchosen "
            + ",".join(f"shown{arm}" for arm in range(arms)))


def row_of(fits, row, names):
    return {name: fits[name][row] for name in names}


def values_of(trials, arms=2, stem="q_"):
    return np.transpose([trials[f"{stem}{arm}"] for arm in range(arms)])


def likelihood():
    for arms, model, parameters, outcomes in [
            (2, "two-rate", PLAIN, (0, 1)), (2, "two-rate", RICH, (-1, 1)),
            (5, "two-rate", RICH, (-0.5, 2)), (2, "hetlearn", VOTING, (0, 1)),
            (3, "hetlearn", {**VOTING, "q0": 0}, (0, 1)),
            (2, "one-rate", {**RICH, "alpha_neg": 0.3}, (0, 1))]:
        rates = RATES if model == "hetlearn" else None
        trials = play(Agent(arms, rates, **parameters), RNG, 700, 3, 250, 0.1, outcomes)
        values, scores = Agent(arms, rates, **parameters).replay(trials)
        out = qlearn(f"--model {model} {design(arms)} {fix(parameters)}", table_of([trials], arms))
        fits, rows = out["fits"], out["trials"]
        assert_allclose(fits["nll"], -np.nansum(scores), 1e-11)
        assert_array_equal(fits["n"], np.isfinite(scores).sum())
        assert_allclose(values_of(rows, arms), values, atol=1e-12)
        assert_allclose(rows["p_choice"], np.exp(scores), 1e-10)
        chosen = [np.nan if t.choice is None else q[t.choice] for t, q in zip(trials, values)]
        assert_allclose(rows["q_chosen"], chosen, atol=1e-12)
        assert_allclose(rows["rpe"], rows["reward"] - chosen, atol=1e-12)
        assert_array_equal(rows["qlearn_status"], [
            "missed" if t.choice is None else "forced" if t.forced else "ok" for t in trials])


def steep():
    parameters = {**PLAIN, "beta": 1e6}
    for arms in (2, 3):
        trials = play(Agent(arms, **PLAIN), RNG, 400)
        fits = qlearn(f"{design(arms)} {fix(parameters)}", table_of([trials], arms))["fits"]
        assert_allclose(fits["nll"], Agent(arms, **parameters).nll(trials), 1e-11)


def one_other_column():
    trials = play(Agent(**RICH), RNG, 200, odd=0.3)
    table = table_of([trials])
    table["other"] = [t.unchosen[1 - t.choice] if t.unchosen else None for t in trials]
    fits = qlearn(f"--forced forced --unchosen other {fix(RICH)}", table)["fits"]
    assert_allclose(fits["nll"], Agent(**RICH).nll(trials), 1e-11)


def scores():
    trials = play(Agent(3, **RICH), RNG, 150, odd=0.1)
    options = f"{design(3)} --with stickiness,forgetting --q0 fit --correct 2"
    out = qlearn(options, table_of([trials], 3))
    fits = out["fits"]
    best = row_of(fits, 0, RICH)
    nll = Agent(3, **best).nll(trials)
    free = [t.choice for t in trials if t.choice is not None and not t.forced]
    assert_allclose(fits["nll"], nll, 1e-11)
    assert_allclose(fits["nlpp"], nll - sum(log_prior(*item) for item in best.items()), 1e-11)
    assert_allclose(fits["aic"], 2 * nll + 12)
    assert_allclose(fits["bic"], 2 * nll + 6 * np.log(len(free)))
    assert_allclose(fits["nll_chance"], len(free) * np.log(3))
    assert_allclose(fits["bias"], best["alpha_pos"] - best["alpha_neg"])
    assert_allclose(fits["accuracy"], np.mean(np.array(free) == 2))
    assert fits["model"][0] == "two-rate+stickiness+forgetting+q0"
    rows, right = out["trials"], out["trials"]["choice"] == 2
    assert_array_equal(rows["p_correct"][right], rows["p_choice"][right])


def rich_optimum():
    for model, truth, rates in [("two-rate", RICH, None), ("hetlearn", VOTING, RATES)]:
        trials = play(Agent(3, rates, **truth), RNG, 150, 2, 100, 0.1)
        fits = qlearn(f"--model {model} {design(3)} --with stickiness,forgetting --q0 fit",
                      table_of([trials], 3))["fits"]

        def nlpp(parameters):
            return (Agent(3, rates, **parameters).nll(trials)
                    - sum(log_prior(*item) for item in parameters.items()))

        found = row_of(fits, 0, truth)
        assert_allclose(fits["nlpp"], nlpp(found), 1e-11)
        assert fits["nlpp"][0] <= min(polish(nlpp, truth), polish(nlpp, found)) + 1e-6


def global_optimum():
    rates = special.expit(np.linspace(-8, 5, 36))
    pos, neg, beta = np.ix_(rates, rates, np.geomspace(0.1, 100, 30))
    penalty = -log_prior("alpha", pos) - log_prior("alpha", neg) - log_prior("beta", beta)
    subjects = [play(Agent(alpha_pos=RNG.random() ** 2, alpha_neg=RNG.random() ** 2,
                           beta=RNG.gamma(1.2, 3)), RNG, 60) for _ in range(40)]
    table = table_of(subjects)
    with_priors = qlearn("--by subject --arms 0,1", table)["fits"]
    without = qlearn("--by subject --arms 0,1 --prior none --beta-max 100", table)["fits"]
    assert_array_equal(without["nll"], without["nlpp"])
    for row, trials in enumerate(subjects):
        nll = grid_nll(trials, pos, neg, beta)
        assert with_priors["nlpp"][row] <= (nll + penalty).min() + 1e-9
        assert without["nll"][row] <= nll.min() + 1e-6


def own_priors():
    trials = play(Agent(**PLAIN), RNG, 100)
    fits = qlearn("--prior alpha=beta:2,6 --prior none --prior beta=normal:3,0.5 --with stickiness",
                  table_of([trials]))["fits"]

    def nlpp(p):
        return (Agent(**p).nll(trials) - stats.norm.logpdf(p["beta"], 3, 0.5)
                - stats.beta.logpdf([p["alpha_pos"], p["alpha_neg"]], 2, 6).sum())

    assert_allclose(fits["nlpp"], polish(nlpp, {**PLAIN, "stickiness": 0}), atol=1e-5)
    assert np.isnan(fits["log_evidence"][0])


def reward_scale():
    table = table_of([play(Agent(**RICH), RNG, 200, outcomes=(-0.5, 1))])
    usual = qlearn("--q0 fit", table)["fits"]
    for factor in (1e-30, 0.01, 100, 1e30):
        scaled = qlearn("--q0 fit", {**table, "reward": np.array(table["reward"]) * factor})["fits"]
        for name, unit in {"alpha_pos": 1, "bias_low": 1, "nll": 1, "log_evidence": 1,
                           "beta": 1 / factor, "q0": factor}.items():
            assert_allclose(scaled[name] / unit, usual[name], atol=2e-4, err_msg=name)


def evidence():
    """Against the trapezium rule over the rates' logits and the logarithm of beta."""
    rates, betas = special.expit(np.arange(-9, 8, 0.5)), np.exp(np.arange(-4, 4.5, 0.2))
    of_rate = stats.beta.logpdf(rates, 1.1, 1.1) + np.log(0.5 * rates * (1 - rates))
    weights = sum(np.ix_(of_rate, of_rate, stats.gamma.logpdf(betas, 1.2, scale=5)
                         + np.log(0.2 * betas)))
    subjects = [play(Agent(alpha_pos=rate, alpha_neg=0.4, beta=beta), RNG, 100)
                for rate in (0.03, 0.4) for beta in (0.5, 3, 12)]
    exact = [special.logsumexp(weights - grid_nll(trials, *np.ix_(rates, rates, betas)))
             for trials in subjects]
    fits = qlearn("--by subject", table_of(subjects))["fits"]
    assert_allclose(fits["log_evidence"], exact, rtol=0, atol=0.05)
    # The last of these fits resumes from the mixture that the one before left.
    running = qlearn("--by subject --running --arms 0,1", table_of(subjects))["fits"]
    assert_allclose(running["log_evidence"][running["n"] == 100], exact, rtol=0, atol=0.05)


def held_out():
    trials = play(Agent(**PLAIN), RNG, 90)
    table = table_of([trials])
    expected = 0
    for block in np.split(np.arange(90), 3):
        table["forced"] = np.isin(np.arange(90), block).astype(int).tolist()
        trained = row_of(qlearn("--forced forced", table)["fits"], 0, PLAIN)
        expected -= Agent(**trained).replay(trials)[1][block].sum()
    assert_allclose(qlearn("--folds 3", table)["fits"]["nll_held_out"], expected, 1e-9)


def coverage():
    bandit = "simulate bandit --runs 1000 --trials 200 --draw two-rate"
    fits = exported(f"{bandit} | qlearn --by run --arms S+,S- | plot-export")
    truth = exported(f"{bandit} | plot-export --where 'trial == 1'")
    for name in (*PLAIN, "bias"):
        low, high, true = fits[f"{name}_low"], fits[f"{name}_high"], truth[f"true_{name}"]
        assert np.all((low <= fits[name]) & (fits[name] <= high))
        covered = np.mean((low <= true) & (true <= high))
        print(name, covered)
        assert 0.92 <= covered <= 0.98


def undetermined():
    """The flags follow the intervals, on both sides of each threshold."""
    fits = exported("simulate bandit --runs 400 --trials 100 --draw two-rate |"
                    " qlearn --by run --arms S+,S- --with stickiness --no-evidence | plot-export")
    assert np.isnan(fits["log_evidence"]).all()
    flagged = {name: np.array([f"{name}_undetermined" in flags for flags in fits["flags"]])
               for name in (*PLAIN, "stickiness", "bias")}
    for name, threshold in dict(alpha_pos=0.7, alpha_neg=0.7, beta=15, stickiness=5).items():
        measure = np.divide if name == "beta" else np.subtract
        widths = measure(fits[f"{name}_high"], fits[f"{name}_low"]) / threshold
        assert_array_equal(flagged[name], widths >= 1)
        assert np.any((0.8 < widths) & (widths < 1)) and np.any((1 < widths) & (widths < 1.2)), name
    assert_array_equal(flagged["bias"], flagged["alpha_pos"] | flagged["alpha_neg"])


def window_nll(start, trials, window, parameters, carried):
    first, end = window
    if start == "history":
        return -np.nansum(Agent(**parameters).replay(trials[:end])[1][first:])
    agent = copy.deepcopy(carried) if start == "carry" else Agent(**parameters)
    agent.p.update(parameters)
    return agent.nll(trials[first:end])


def stages():
    names = (*PLAIN, "stickiness")
    trials = play(Agent(**PLAIN), RNG, 420, 2, 300, 0.05)
    valid = np.flatnonzero([t.choice is not None and not t.forced for t in trials])
    ranks = np.floor(np.linspace(0, len(valid) - 100, 5) + 0.5).astype(int)
    nearest = np.argmin(abs(np.arange(len(valid))[:, None] - (ranks + 49.5)), axis=1)
    for start in ("history", "reset", "carry"):
        out = qlearn(f"{design(2)} --with stickiness --stages 5 --window 100 --start {start} "
                     "--resamples 0 --correct 1", table_of([trials]))
        fits, rows = out["fits"], out["trials"]
        assert_array_equal(fits["last_trial"], valid[ranks + 99] + 1)
        assert_array_equal(fits["first_trial"][1:], valid[ranks[1:] - 1] + 2)
        assert_array_equal(rows["stage"][valid], nearest + 1)
        assert_allclose(fits["accuracy"], [rows["choice"][valid[r:r + 100]].mean() for r in ranks])

        firsts = fits["first_trial"].astype(int) - 1
        carried, tracer, values = Agent(), Agent(), []
        for stage, window in enumerate(zip(firsts, fits["last_trial"].astype(int))):
            best = row_of(fits, stage, names)
            assert_allclose(fits["nll"][stage], window_nll(start, trials, window, best, carried))
            carried.p.update(best)
            carried.replay(trials[window[0]:firsts[min(stage + 1, 4)]])
            tracer.p.update(best)
            values += [tracer.replay([t for t, s in zip(trials, rows["stage"]) if s == stage + 1])]
        assert_allclose(values_of(rows), np.concatenate([v for v, _ in values]), atol=1e-12)
        line = stats.linregress(fits["stage"], fits["bias"])
        assert_allclose([out["drift"]["slope"][0], out["drift"]["p_naive"][0]],
                        [line.slope, line.pvalue])


def running():
    subjects = [play(Agent(**PLAIN), RNG, 90, 2, 70, 0.05) for _ in range(2)]
    trials, table = subjects[1], table_of(subjects)
    order = np.arange(180).reshape(2, 90).T.ravel()  # the subjects take turns
    table = {name: [cells[i] for i in order] for name, cells in table.items()}
    options = f"{design(2)} --running --window 30 --refit-every 2"
    out = qlearn(options, table)
    for name, columns in qlearn(options, table, batch=1).items():
        for column, cells in columns.items():
            assert_array_equal(cells, out[name][column])

    fits, rows = ({name: cells[columns["subject"] == 1] for name, cells in columns.items()}
                  for columns in (out["fits"], out["trials"]))
    assert_array_equal(fits["n"], np.minimum(9 + 2 * np.arange(len(fits["n"])), 30))
    for t, trial in enumerate(trials):
        for stem, done in (("q_", t), ("next_q_", t + 1)):
            latest = np.searchsorted(fits["last_trial"], done, "right") - 1
            expected = [np.nan, np.nan]
            if latest >= 0:
                agent = Agent(**row_of(fits, latest, PLAIN))
                agent.replay(trials[:done])
                expected, log_p = agent.predict(trial)
                assert done == t or np.allclose(values_of(rows, 2, "next_p_")[t], np.exp(log_p))
            assert_allclose(values_of(rows, 2, stem)[t], expected, atol=1e-12)

    # The last window is the last stage of the trials up to there.
    end = int(fits["last_trial"][-1])
    staged = qlearn(f"{design(2)} --stages 2 --window 30 --resamples 0", table_of([trials[:end]]))
    assert_array_equal(fits["nlpp"][-1], staged["fits"]["nlpp"][-1])


def running_carry():
    check_carried("--start carry", 0)
    check_carried("--start history", 40)


def check_carried(options, history):
    """A refit replays so many trials before its window, from the values that earlier fits left."""
    trials = play(Agent(**PLAIN), RNG, 100, 3)
    out = qlearn(f"{design(2)} --running --window 20 {options}", table_of([trials]))
    fits, carried, done = out["fits"], Agent(**PLAIN), 0
    for row, (first, end) in enumerate(zip(fits["first_trial"] - 1, fits["last_trial"])):
        first, end, best = int(first), int(end), row_of(fits, row, PLAIN)
        replayed = max(first - history, 0)
        carried.replay(trials[done:replayed])
        carried.p.update(best)
        done, agent = replayed, copy.deepcopy(carried)
        agent.replay(trials[replayed:first])
        assert_allclose(fits["nll"][row], agent.nll(trials[first:end]))
        assert_allclose(values_of(out["trials"], 2, "next_q_")[end - 1],
                        agent.predict(trials[end - 1])[0], atol=1e-12)


def prompt():
    command = ("qlearn --running --arms 0,1 --fix alpha=0.5,beta=1 |"
               " plot-export -t trials --columns next_q_1")
    writer = peck_stream.Writer(main="trials", live=True)
    with subprocess.Popen(["timeout", "60", "bash", "-c", command], bufsize=0,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as pipeline:
        for t in range(1, 5):
            pipeline.stdin.write(writer.rows({"choice": [1], "reward": [1]}).data)
            writer.data.clear()
            assert t > 1 or pipeline.stdout.readline() == b"next_q_1\n"
            assert float(pipeline.stdout.readline()) == 1 - 0.5 ** t
        pipeline.stdin.write(writer.close())
    assert pipeline.returncode == 0


if __name__ == "__main__":
    main(globals())
