"""CmdStan's side: `baseline_cohort.py compile`, then `baseline_cohort.py TRIALS DRAWS`.

Four chains each warm up for DRAWS iterations and keep as many. Prints a summary as CSV.
"""
import os
import shutil
import sys
from pathlib import Path

import cmdstanpy
import pandas as pd


def main(path, draws=None):
    # conda-forge's libraries link only with its own compiler.
    os.environ["CXX"] = str(next(Path(sys.prefix).glob("bin/*-conda-linux-gnu-g++")))
    cmdstanpy.set_cmdstan_path(f"{sys.prefix}/bin/cmdstan")
    model = cmdstanpy.CmdStanModel(
        stan_file=shutil.copy2(Path(__file__).with_suffix(".stan"), "."),
        stanc_options={"O1": True}, cpp_options={"STAN_NO_RANGE_CHECKS": True})
    if path == "compile":
        return
    trials = pd.read_csv(path).sort_values(["subject", "pair"], kind="stable")
    data = {"subjects": trials.subject.nunique(), "trials": len(trials),
            "subject": trials.subject.factorize()[0] + 1,
            "fresh": 1 - trials.duplicated(["subject", "pair"]).to_numpy(int),
            "arm": trials.choice.to_numpy() + 1, "reward": trials.reward.to_numpy()}
    fit = model.sample(data, chains=4, parallel_chains=1, iter_warmup=int(draws),
                       iter_sampling=int(draws), seed=1, show_progress=False)
    fit.summary().filter(regex="^(alpha|beta)", axis=0).to_csv(sys.stdout, index_label="name")


if __name__ == "__main__":
    main(*sys.argv[1:])
