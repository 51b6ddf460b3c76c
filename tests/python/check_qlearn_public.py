"""qlearn on public trial tables: `check_qlearn_public.py CHECK`."""
import csv
import os
import shlex
from pathlib import Path

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

from choice_common import Agent, Trial, exported, fix, read_csv
from statistics_common import main

DATA = Path(os.environ["PECK_DATA"], "behaviour")
EXAMPLES = Path(os.environ["PECK_ROOT"], "examples")
TREPKA = "qlearn --model two-rate --choice c --reward r --by session --q0 0.5 --prior none"
RATES_AND_BETA = ("alpha_pos", "alpha_neg", "beta")


def authors_fits(species, model):
    fits = read_csv((DATA / f"trepka2021/author_fits_{species}.csv").read_text())
    return {name: cells[fits["model"] == model] for name, cells in fits.items()}


def no_worse_than_authors(model, options):
    for species in ("mice", "monkeys"):
        theirs = authors_fits(species, model)
        path = shlex.quote(str(DATA / f"trepka2021/{species}.csv"))
        ours = exported(f"acquire {path} | {TREPKA} --beta-max 100 {options} | plot-export")
        assert_array_equal(ours["session"], theirs["session"])
        excess = ours["nll"] - theirs["nll"]
        print(f"{species}: at worst {excess.max():.2g} above; {np.sum(excess < -0.001)} better")
        assert np.all(excess <= 0.001)


def trepka():
    no_worse_than_authors("two_rate", "")


def trepka_forgetting():
    no_worse_than_authors("two_rate_decay", "--with forgetting")


def trepka_nested():
    """Without priors, the monkeys' short blocks have many narrow optima."""
    def nll(options):
        path = shlex.quote(str(DATA / "trepka2021/monkeys.csv"))
        return exported(f"acquire {path} | {TREPKA} --beta-max 100 {options} | plot-export")["nll"]

    both = "--with stickiness,forgetting"
    full = nll(both)
    for nested in (f"{both} --fix decay=0", "--with forgetting", f"{both} --model one-rate", ""):
        assert np.all(full <= nll(nested) + 1e-4), nested


def trepka_fixed():
    """Every tenth session, or each of them if PECK_EVERY_SESSION is set."""
    step = 1 if os.environ.get("PECK_EVERY_SESSION") else 10
    for species in ("mice", "monkeys"):
        header, *lines = (DATA / f"trepka2021/{species}.csv").read_text().splitlines()
        sessions = {}
        for line in lines:
            sessions.setdefault(float(line.split(",")[1]), [header]).append(line)
        for model, extra in (("two_rate", ()), ("two_rate_decay", ("decay",))):
            theirs, errors = authors_fits(species, model), []
            for row in range(0, len(sessions), step):
                Path("session.csv").write_text("\n".join(sessions[theirs["session"][row]]) + "\n")
                fixed = fix({name: theirs[name][row] for name in RATES_AND_BETA + extra})
                ours = exported(f"acquire session.csv | {TREPKA} --arms=-1,1 {fixed} | plot-export")
                errors.append(abs(ours["nll"][0] - theirs["nll"][row]))
            print(species, model, len(errors), np.max(errors))
            assert np.max(errors) <= 1e-8


def piray():
    """The authors fitted the delta rule to each block of predictions by least squares."""
    theirs = read_csv((DATA / "piray2024/author_fits_exp1.csv").read_text())
    path = shlex.quote(str(DATA / "piray2024/exp1.csv"))
    ours = exported(f"acquire {path} | derive prediction=bucket | qlearn --model prediction "
                    "--by subject,block --reward bag --q0 60 --prior none | plot-export")
    table = read_csv((DATA / "piray2024/exp1.csv").read_text())
    bags, buckets = (table[name].reshape(len(ours["alpha"]), -1).T for name in ("bag", "bucket"))

    def squared_error(alpha):
        estimate, total = 60, 0
        for bag, bucket in zip(bags, buckets):
            total, estimate = total + (bucket - estimate) ** 2, estimate + alpha * (bag - estimate)
        return total

    assert np.all(squared_error(ours["alpha"]) <= squared_error(theirs["rw_alpha"]) * (1 + 1e-7))
    assert np.mean(abs(ours["alpha"] - theirs["rw_alpha"]) < 1e-3) > 0.99


def check_example(name, file, group, trial_of, arms=2, names=RATES_AND_BETA):
    """Reads the file apart from peck, and scores the example's fits on it. Returns them."""
    path = DATA / name / file
    fits = exported(shlex.join([str(EXAMPLES / f"{name}.sh"), str(path)]))
    subjects = {}
    with path.open(newline="", encoding="utf-8") as stream:
        for record in csv.DictReader(stream):
            if (trial := trial_of(record)):
                subjects.setdefault(record[group], []).append(trial)
    assert_array_equal(fits[group], list(subjects))
    for row, trials in enumerate(subjects.values()):
        assert fits["n"][row] == sum(trial.choice is not None for trial in trials)
        if fits["flags"][row] != "too_few_trials":
            agent = Agent(arms, **{name: fits[name][row] for name in names})
            assert_allclose(fits["nll"][row], agent.nll(trials), 1e-10)
    return fits


def turi():
    def trial_of(record):
        return Trial({"0": 0, "1": 1}.get(record["ACC"]), float(record["reward"]),
                     record["pair"], record["condition"])

    fits = check_example("turi2017", "placebo_tdcs_learn.csv", "Participant", trial_of)
    assert len(fits["n"]) == 29 and np.all(fits["nll_held_out"] < fits["nll_chance"] + 10)


def zorowitz():
    def trial_of(record):
        return Trial(int(float(record["choice"])), float(record["outcome"]))

    fits = check_example("zorowitz2023", "data.csv", "subject", trial_of, 3,
                         (*RATES_AND_BETA, "stickiness"))
    assert_array_equal(fits["n"], [90] * 406)


def grackles():
    def trial_of(record):
        choice = {"0": 0, "1": 1}.get(record["CorrectChoice"])
        return Trial(choice, choice) if record["Reversal"] == "0" else None

    fits = check_example("grackles", "g_flexmanip_data_reverseraw.csv", "ID", trial_of)
    assert len(fits["n"]) == 29 and fits["flags"][fits["ID"] == "Pavo"] == "too_few_trials"


if __name__ == "__main__":
    main(globals())
