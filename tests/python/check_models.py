"""The model language and the files of models/: `check_models.py CHECK`."""
import os
import shutil
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special, stats

from choice_common import Agent, fix, play, qlearn, table_of
from shipped_models import MODELS, Task
from statistics_common import RNG, main, result

SHIPPED = Path(os.environ["PECK_ROOT"], "models")


def played(options, count, arms=2):
    model, truth = MODELS[options]
    task = Task(RNG, count, arms)
    model(SimpleNamespace(**truth), task)
    return task


def fit_of(options, task):
    return result(f"qlearn --model {options}", task.columns())[0]


def shipped():
    """Each file gives the likelihood of its plain version, and recovers its parameters."""
    assert {options.split()[0] for options in MODELS} == {f.stem for f in SHIPPED.glob("*.model")}
    held = []
    for options, (model, truth) in MODELS.items():
        task = played(options, 4000)
        true_nll, fit = task.nll, fit_of(options, task)
        assert_allclose(fit_of(f"{options} {fix(truth)}", task)["nll"], true_nll, 1e-10)
        model(SimpleNamespace(**{name: fit[name] for name in truth}), task)
        assert_allclose(fit["nll"], task.nll, 1e-10)
        # Wilks: twice the gain over the truth is chi-square.
        assert 0 < 2 * (true_nll - fit["nll"]) < stats.chi2.isf(1e-4, len(truth)), options
        for name, value in truth.items():
            low, high = fit[f"{name}_low"], fit[f"{name}_high"]
            print(f"{options}: {name} {value:.3g} in {low:.3g} to {high:.3g}")
            assert abs(fit[name] - value) < high - low < max(0.7, 1.5 * abs(value)), name
            held.append(low <= value <= high)
    assert np.mean(held) > 0.85


def three_arms():
    os.environ["PECK_CC"] = ""
    for options in ("pearce-hall", "kalman", "hidden-state", "win-stay", "regression",
                    "one-rate --with trace,lapse,side"):
        task = played(options, 200, 3)
        fit = fit_of(f"{options} --arms 0,1,2 {fix(MODELS[options][1])}", task)
        assert_allclose(fit["nll"], task.nll, 1e-11, err_msg=options)


def like_derive():
    """An expression has the value that derive gives it, whether or not a parameter is in it."""
    expressions = [
        "-x ^ 2 + 3 * (y - 1) / 4 % 5", "x ^ y", "x ^ -3", "x / y", "x < y", "x >= y", "x != y",
        "x > 0 and y > 0", "x or y", "not x", "x when y > 0", "x in (1, -2, y)", "missing(x)",
        "coalesce(x, y, 7)", "if(x, y, 3)", "min(x, y, 1)", "max(x, y)", "pi * true",
        *(f"{name}(x / 3)" for name in "abs sign sqrt exp log log2 log10 sin cos tan atan tanh "
          "atanh floor ceil round".split())]
    cells = [None, -2, -0.75, 0, 1, 1.5, 2.25]
    table = {"x": [x for x in cells for _ in cells], "y": cells * len(cells)}
    table["choice"] = [0] * len(table["x"])
    lines = [f"v{i} = {text}" for i, text in enumerate(expressions)]
    expected = result("derive " + " ".join(f'"{line}"' for line in lines), table)
    os.environ["PECK_CC"] = ""
    for start in ("", "x = one * x\n"):
        Path("m").write_text("parameter one ~ flat\nchoice ~ bernoulli(0.5)\n" + start
                             + "\n".join(lines))
        rows = qlearn("--model m --fix one=1", table)["trials"]
        for i, text in enumerate(expressions):
            values = np.array([row[f"v{i}"] for row in expected], float)
            # With a parameter in it, x / 0 spoils a fit, where derive would call it missing.
            known = np.isfinite(values) | (not start)
            assert_allclose(rows[f"v{i}"][known], values[known], 1e-13, 1e-15, err_msg=text)


def by_column():
    """A state for each label of a column is a context; one without that index is shared."""
    Path("m").write_text("""
        parameter alpha[context] in 0,1 ~ flat
        state q[context, arm] = 0
        state last = NA
        choice ~ softmax(3 * q[context, arm] + 0.5 * coalesce(arm == last, 0))
        q[context, choice] += alpha[context] * (reward - q[context, choice])
        last = choice
        """)
    trials = play(Agent(alpha_pos=0.3, alpha_neg=0.3, beta=3), RNG, 150, 3, odd=0.1)
    table = table_of([trials])
    table["choice"] = [{0: "left", 1: "right"}.get(choice) for choice in table["choice"]]
    os.environ["PECK_CC"] = ""
    rows = qlearn("--model m --fix alpha_0=0.1,alpha_1=0.2,alpha_2=0.7", table)["trials"]
    q, last = np.zeros((3, 2)), None
    for t, trial in enumerate(trials):
        assert_allclose(rows["q_2_right"][t], q[2, 1], atol=1e-14)
        assert rows["last"][t] == {0: "left", 1: "right", None: ""}[last]
        if trial.choice is not None:
            odds = special.softmax(3 * q[trial.context] + 0.5 * (np.arange(2) == last))
            assert_allclose(rows["p_choice"][t], odds[trial.choice], 1e-13)
            if trial.reward is not None:
                cell = trial.context, trial.choice
                q[cell] += (0.1, 0.2, 0.7)[trial.context] * (trial.reward - q[cell])
            last = trial.choice


def own_file():
    """A user's text of the two-rate model does all that the built-in one does."""
    shutil.copy(Path(__file__).parent.parent / "own.model", "mine.model")
    table = table_of([play(Agent(alpha_pos=0.4, alpha_neg=0.1, beta=4), RNG, 150, 2, 100, 0.05)
                      for _ in range(3)])
    common = "--by subject --arms 0,1 --context context --reset block --forced forced --correct 1"
    for options in ("--folds 3", "--fix alpha_neg=0.2 --prior beta=normal:3,1",
                    "--stages 3 --window 80 --start carry --resamples 0",
                    "--running --window 50 --refit-every 10"):
        mine = qlearn(f"--model mine.model {common} {options}", table)
        assert set(mine["fits"].pop("model")) == {"mine"}
        built_in = qlearn(f"{common} {options}", table)
        for name, columns in mine.items():
            for column, cells in columns.items():
                if cells.dtype == float:
                    assert_allclose(cells, built_in[name][column], 2e-3, 2e-3, err_msg=column)
                else:
                    assert_array_equal(cells, built_in[name][column])


if __name__ == "__main__":
    main(globals())
