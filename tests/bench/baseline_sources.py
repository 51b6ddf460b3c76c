"""What a script would do in place of acquire: `baseline_sources.py JOB` prints its CPU seconds,
without the imports. The files are those that bench_readers.py writes."""
import sys
import time
from pathlib import Path

import h5py
import numpy as np


def units():
    with h5py.File("units.nwb") as file:
        times, ends, ids = (file["units"][name][:] for name in
                            ("spike_times", "spike_times_index", "id"))
    neurons = np.repeat(ids, np.diff(ends.astype(int), prepend=0))
    order = np.argsort(times, kind="stable")
    return times[order], neurons[order]


def kilosort():
    samples, clusters = np.load("sorted/spike_times.npy"), np.load("sorted/spike_clusters.npy")
    groups = np.loadtxt("sorted/cluster_group.tsv", str, skiprows=1)[:, 1]
    kept = (groups != "noise")[clusters]
    return samples.ravel()[kept] / 30000, clusters[kept]


def ppd():
    data = Path("long.ppd").read_bytes()
    words = np.frombuffer(data, "<u2", offset=2 + int.from_bytes(data[:2], "little"))
    analog, lines = words >> 1, words & 1
    return [(analog[c::2] * 1e-4, np.flatnonzero(np.diff(lines[c::2]))) for c in (0, 1)]


def join():
    return np.stack([np.load(path) for path in sorted(Path().glob("wire*.npy"))], 1)


began = time.process_time()
globals()[sys.argv[1]]()
print(time.process_time() - began)
