"""polars and SciPy on tables: `baseline_tables.py JOB FILE` prints the least CPU seconds of several
runs, without the time to start and to import."""
import sys
import time

import polars as pl
from scipy.io import loadmat


def summary(path):
    rt = pl.col("rt")
    pl.scan_csv(path).group_by("subject", "choice").agg(
        n=rt.count(), mean=rt.mean(), sd=rt.std()).collect()


def seconds(job, path):
    began = time.process_time()
    job(path)
    return time.process_time() - began


JOBS = {"summary": summary, "jsonl": pl.read_ndjson, "mat": loadmat}
print(min(seconds(JOBS[sys.argv[1]], sys.argv[2]) for _ in range(7)))
