"""The work of derive and trials in pandas: `baseline_events.py WORK FILE`.

FILE is a pickled table, which the work `convert` makes from a CSV on stdin. Each other work prints
the mean of its last column.
"""
import sys

import pandas as pd


def derive(table):
    runs = table.groupby("run", sort=False)
    table["gap"] = table["true_q_S+"] - table["true_q_S-"]
    table["won"] = runs["reward"].shift()
    table["earned"] = runs["reward"].cumsum()
    return table["earned"]


def trials(events):
    label, time = events["label"], events["time"]
    starts = label == 1
    columns = pd.DataFrame({"start_time": time.where(starts),
                            "choice": label.where(label.isin([3, 4])),
                            "outcome_time": time.where(label == 5)})
    return columns.groupby(starts.cumsum(), sort=False).first()["outcome_time"]


if __name__ == "__main__":
    work, path = sys.argv[1:]
    if work == "convert":
        pd.read_csv(sys.stdin).to_pickle(path)
    else:
        print(globals()[work](pd.read_pickle(path)).mean())
