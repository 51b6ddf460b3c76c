"""qlearn --prior cohort for cohorts of several shapes, and the drift test.

After `make stan`, and with PECK_DATA, it is also set beside CmdStan, which takes some minutes.
STAN_DRAWS shortens Stan's chains from 1000.
"""
import io
import os
import shlex
from pathlib import Path

import pandas as pd

ROOT = Path(__file__).resolve().parents[2]
STAN_PYTHON = Path(os.environ.get("PECK_BUILD", ROOT / "build")) / "stan/bin/python"
POPULATION = ("alpha_pos,alpha_neg,beta,logit_mean_spread,logit_difference_spread,beta_spread\n"
              "0.35,0.2,4,0.7,0.4,0.4\n")


def timed_table(bench, command):
    """The CSV that one run prints, and its CPU time."""
    printed, seconds = bench.timed(command)
    return pd.read_csv(io.StringIO(printed), index_col=0), seconds


def time_shape(bench, subjects, trials):
    rows = (f"{i // trials},{('0.8,0.2', '0.2,0.8')[i % trials // 40 % 2]}\n"
            for i in range(subjects * trials))
    (bench.folder / "task.csv").write_text("subject,a,b\n" + "".join(rows))
    bench.shell("simulate task task.csv --by subject --arms A,B --odds a,b"
                " --draws population.csv -o played.peck")
    cohort, seconds = timed_table(
        bench, "qlearn -i played.peck --by subject --prior cohort | plot-export -t cohort")
    bench.row(f"a cohort of {subjects:,} with {trials:,} trials each", seconds, unit="s",
              detail=f"least ESS {cohort.ess.min():.0f}")


def beside_stan(bench):
    people = shlex.quote(f"{os.environ['PECK_DATA']}/behaviour/turi2017/placebo_tdcs_learn.csv")
    bench.shell(f"acquire {people} | derive --where \"condition == 'N'\" |"
                " derive --by Participant --where 'row() <= 240 and ACC >= 0'"
                " --rename subject=Participant,choice=ACC | plot-export -o people.csv")
    (bench.folder / "own.model").write_text((ROOT / "models/two-rate.model").read_text())
    fit = ("acquire people.csv | qlearn --model own.model --by subject --context pair"
           " --prior cohort | plot-export -t cohort")
    stan = shlex.join([str(STAN_PYTHON), str(Path(__file__).with_name("baseline_cohort.py"))])
    bench.shell(f"{fit} && {stan} compile")
    ours, our_seconds = timed_table(bench, fit)
    theirs, their_seconds = timed_table(
        bench, f"{stan} people.csv {os.environ.get('STAN_DRAWS', 1000)}")

    ours = ours.drop("bias")
    medians = pd.concat([ours.centre, ours.spread.add_suffix("_spread")])
    bench.speedup("a real cohort beside CmdStan, for 1,000 effective draws",
                  1000 * our_seconds / ours.ess.min(),
                  1000 * their_seconds / theirs.ESS_bulk.min(), 30)
    bench.row("  worst difference of medians, in posterior SDs",
              (abs(medians - theirs["50%"]) / theirs.StdDev).max(), unit="", at_most=0.3)


def run(bench):
    (bench.folder / "population.csv").write_text(POPULATION)
    for shape in (30, 240), (5, 10000), (1000, 100):
        time_shape(bench, *shape)
    drift = "simulate bandit --runs 20 | qlearn --by run --stages 1 | plot-export -t drift"
    bench.row("20 drift tests of 1,000 trials", timed_table(bench, drift)[1], unit="s")
    if STAN_PYTHON.exists() and "PECK_DATA" in os.environ:
        beside_stan(bench)
