"""polars on a table of trials: `baseline_tables.py FILE` prints the least CPU seconds of a group
summary over several runs, without the time to start and to import."""
import sys
import time

import polars as pl


def summarize(path):
    began = time.process_time()
    rt = pl.col("rt")
    pl.scan_csv(path).group_by("subject", "choice").agg(
        n=rt.count(), mean=rt.mean(), sd=rt.std()).collect()
    return time.process_time() - began


print(min(summarize(sys.argv[1]) for _ in range(7)))
