"""Writes or reads a table with pandas: `baseline_export.py WORK FILE`.

FILE is a pickled table, which the work `convert` makes from a CSV on stdin. The work `read`
takes JSON lines.
"""
import sys

import pandas as pd

work, path = sys.argv[1:]
if work == "convert":
    pd.read_csv(sys.stdin, float_precision="round_trip").to_pickle(path)
elif work == "read":
    pd.read_json(path, lines=True)
elif work == "csv":
    pd.read_pickle(path).to_csv(sys.stdout.buffer, index=False)
else:
    pd.read_pickle(path).to_json(sys.stdout.buffer, orient="records", lines=True,
                                 double_precision=15)
