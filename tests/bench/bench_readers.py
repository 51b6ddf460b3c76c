"""acquire: recordings beside `cat FILE | cat`, and tables beside pandas."""
import math
import os
import shlex
import struct
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.io import savemat

sys.path.append(str(Path(__file__).resolve().parent.parent / "python"))
import recordings  # noqa: E402
import rig_files  # noqa: E402
import task_logs  # noqa: E402

SIZE = 10**9  # bytes of a recording


def lengthen(path, header_size):
    """Repeats what follows the header, until the file has its full size."""
    body = path.read_bytes()[header_size:]
    with open(path, "ab") as file:
        for _ in range(SIZE // len(body) - 1):
            file.write(body)


def write_nsx(path):
    samples = recordings.noise(30000, 96)
    recordings.nsx(path, [(0, samples)], period=1,
                   promised=SIZE // (2 * samples.size) * len(samples))
    lengthen(path, path.stat().st_size - 2 * samples.size)


def write_bare(path):
    recordings.noise(10**6, 4).astype("<i2").tofile(path)
    lengthen(path, 0)


def write_edf(path, bdf=False):
    signals = [(f"E{c}", samples) for c, samples in enumerate(recordings.noise(64, 10 * 2048))]
    recordings.edf(path, signals, 10, bdf=bdf, promised=-1)
    lengthen(path, 256 * (len(signals) + 1))


def time_recordings(bench):
    path = bench.folder / "recording"
    for name, write, options in (
            ("NSx, 96 channels", write_nsx, ""),
            ("bare int16, 4 channels", write_bare, "--raw int16 --rate 1000 --channel-count 4"),
            ("EDF, 64 channels", write_edf, ""),
            ("BDF, 64 channels widened to 32 bits", lambda path: write_edf(path, True), "")):
        write(path)
        bench.overhead(f"acquire, 1 GB of {name}, against cat | cat",
                       bench.seconds(f"acquire {options} recording | cat"),
                       bench.seconds("cat recording | cat"), at_most=2)
    bench.row("acquire, memory for that BDF", bench.megabytes(["acquire recording"]), "MB",
              at_most=20)
    path.unlink()


def rows(channels, dtype="<i2", overhead=0):
    """About SIZE bytes of noise, when each row costs so many more."""
    count = SIZE // (channels * np.dtype(dtype).itemsize + overhead)
    return np.resize(recordings.noise(10007, channels, limit=300).astype(dtype), (count, channels))


def write_open_ephys(stem):
    samples = rows(96)
    rig_files.OpenEphys(stem).stream("rig", samples, 30000, np.arange(len(samples)))
    return stem / "continuous" / "rig" / "continuous.dat"


def write_spikeglx(stem):
    samples = rows(385)
    samples[:, -1] = np.arange(len(samples)) // 15000 % 2 * 64
    rig_files.probe(stem, samples, 30000)
    return stem.with_suffix(".bin")


def write_brainvision(stem, planar=False):
    rig_files.brainvision(stem, rows(64, "<f4"), planar=planar)
    return stem.with_suffix(".eeg")


def write_npy(stem, turned=False):
    np.save(stem, rows(96).reshape(96, -1) if turned else rows(96))
    return stem.with_suffix(".npy")


def write_ptp(path):
    samples = rows(96, overhead=13)
    rig_files.nsx_ptp(path, samples, 10**18 + np.arange(len(samples)) * 10**9 // 30000, period=1)
    return path


def write_xdf(path, channels=64, chunk_rows=500):
    chunk = np.zeros(chunk_rows, [("width", "u1"), ("stamp", "<f8"), ("row", "<f4", channels)])
    chunk["width"], chunk["row"] = 8, recordings.noise(chunk_rows, channels)
    with open(path, "wb") as file:
        file.write(rig_files.XDF_START)
        file.write(rig_files.xdf_header(1, "amp", channels, 1000, "float32"))
        for first in range(0, SIZE // chunk.itemsize, chunk_rows):
            chunk["stamp"] = (first + np.arange(chunk_rows)) / 1000
            content = struct.pack("<BI", 4, chunk_rows) + chunk.tobytes()
            file.write(rig_files.xdf_chunk(3, content, 1))
            file.write(rig_files.xdf_offset(1, first / 1000, 5))
    return path


def write_nwb(path, share=1, **storage):
    """The Python of the tests has h5py, and that of the peers need not."""
    samples = rows(96)
    program = (f"import sys, numpy, rig_files\nwith rig_files.nwb({str(path)!r}) as file:"
               " samples = numpy.frombuffer(sys.stdin.buffer.read(), '<i2').reshape(-1, 96);"
               f" rig_files.nwb_series(file, 'acquisition/raw', samples, 30000, **{storage})")
    subprocess.run([os.environ.get("PYTHON", "/usr/bin/python3"), "-B", "-c", program], check=True,
                   input=samples[:len(samples) // share].tobytes(),
                   cwd=Path(rig_files.__file__).parent)
    return path


def time_format(bench, name, write, options="", limit=None):
    """`limit` says what keeps a format from the target."""
    with tempfile.TemporaryDirectory(dir=bench.folder) as folder:
        path = write(Path(folder) / "recording")
        os.sync()
        command = f"acquire {options} {path}"
        bench.overhead(f"acquire, {path.stat().st_size / SIZE:.1g} GB of {name}",
                       bench.seconds(f"{command} | cat"), bench.seconds(f"cat {path} | cat"),
                       at_most=math.inf if limit else 2)
        if limit:
            print(f"    limited by {limit}")
        bench.row("    memory", bench.megabytes([command]), "MB", at_most=40)
        bench.row("    one second of it",
                  1000 * bench.seconds(f"{command} --from 10 --to 11 | cat"), "ms")


def time_other_formats(bench):
    time_format(bench, "Open Ephys, 96 channels", write_open_ephys)
    time_format(bench, "SpikeGLX, 385 channels, with its edges", write_spikeglx)
    time_format(bench, "BrainVision, 64 channels", write_brainvision)
    time_format(bench, "BrainVision, a channel at a time", partial(write_brainvision, planar=True))
    time_format(bench, ".npy, 96 channels", write_npy, "--rate 30000")
    time_format(bench, ".npy, a channel at a time", partial(write_npy, turned=True), "--rate 30000")
    time_format(bench, "NSx with PTP, 96 channels", write_ptp)
    time_format(bench, "XDF, 64 channels", write_xdf)
    time_format(bench, "XDF, 8 channels", partial(write_xdf, channels=8),
                limit="fitting a time stamp for every 32 bytes of samples")
    time_format(bench, "NWB, 96 channels", write_nwb)
    time_format(bench, "NWB in chunks", partial(write_nwb, chunks=(30000, 32)))
    time_format(bench, "NWB with gzip",
                partial(write_nwb, share=5, chunks=(30000, 32), compression="gzip"),
                limit="decompression")


def time_other_sources(bench):
    random, folder = np.random.default_rng(0), bench.folder
    trains = [np.sort(random.uniform(0, 3600, int(n))) for n in random.lognormal(9.2, 1, 400)]
    with rig_files.nwb(folder / "units.nwb") as file:
        rig_files.nwb_units(file, range(400), trains)
    rig_files.kilosort(folder / "sorted", np.sort(random.integers(0, 10**8, 10**7)),
                       random.integers(0, 400, 10**7), 30000)
    (folder / "sorted/cluster_group.tsv").write_text("cluster_id\tgroup\n" + "".join(
        f"{n}\t{'good' if n % 5 else 'noise'}\n" for n in range(400)))
    analog = np.abs(recordings.noise(5 * 10**6, 2))
    rig_files.ppd(folder / "long.ppd", analog, np.arange(len(analog))[:, None] // 5000 % 2)
    for wire in range(16):
        np.save(folder / f"wire{wire:02}", analog[:, 0].astype("<i2"))
    for job, name, source in (("units", "6 million spikes from NWB units", "units.nwb"),
                              ("kilosort", "10 million spikes from Kilosort", "sorted"),
                              ("ppd", "10 hours of pyPhotometry", "long.ppd"),
                              ("join", "16 files joined", "--join --rate 1250 wire*.npy")):
        theirs = min(float(bench.shell(f"{bench.script('baseline_sources.py')} {job}"))
                     for _ in range(3))
        bench.speedup(f"acquire, {name}, in CPU time, against NumPy less its import",
                      bench.cpu_seconds(f"acquire {source}"), theirs,
                      at_least=2)


def trials(count):
    random = np.random.default_rng(0)
    return pd.DataFrame({
        "subject": np.char.add("rat", (np.arange(count) // 1000).astype(str)),
        "trial": np.arange(count) % 1000 + 1,
        "choice": random.choice(["left", "right"], count),
        "reward": random.integers(0, 2, count),
        "rt": random.gamma(2, 0.3, count).round(3),
        "onset": np.cumsum(random.gamma(2, 3, count))})


def time_tables(bench):
    table = trials(10**6)
    table.to_csv(bench.folder / "million.csv", index=False)
    table[:10**5].to_csv(bench.folder / "tenth.csv", index=False)
    ours = bench.seconds("acquire million.csv | cat")
    python = shlex.quote(sys.executable)
    theirs = bench.seconds(f"{python} -c 'import pandas; pandas.read_csv(\"million.csv\")'")
    bench.speedup("acquire, a million-row CSV, against pandas", ours, theirs, at_least=2)
    bench.speedup("the same, less the time to import pandas", ours,
                  theirs - bench.seconds(f"{python} -c 'import pandas'"))
    table.to_json(bench.folder / "million.jsonl", orient="records", lines=True)
    choices = np.random.default_rng(0).integers(1, 3, 1000)
    savemat(bench.folder / "bpod.mat", task_logs.bpod(choices, choices - 1), do_compression=True)
    for title, job, path, rest in (
            ("CSV to a group summary, in CPU time, against polars", "summary", "million.csv",
             "| summarize --by subject,choice --y rt --drop-input"),
            ("acquire, JSON lines, in CPU time, against polars", "jsonl", "million.jsonl", ""),
            ("acquire, a Bpod session, in CPU time, against SciPy", "mat", "bpod.mat", "")):
        baseline = bench.shell(f"{bench.script('baseline_tables.py')} {job} {path}")
        bench.speedup(title + " less its import", bench.cpu_seconds(f"acquire {path} {rest}"),
                      float(baseline), at_least=2)
    bench.growth("acquire, CSV", "acquire tenth.csv | cat", "acquire million.csv | cat")
    bench.row("acquire, memory for a million rows", bench.megabytes(["acquire million.csv"]), "MB",
              at_most=20)


def run(bench):
    time_recordings(bench)
    time_other_formats(bench)
    time_other_sources(bench)
    time_tables(bench)
