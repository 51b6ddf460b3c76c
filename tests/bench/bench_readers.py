"""acquire: recordings beside `cat FILE | cat`, and tables beside pandas."""
import shlex
import sys
from pathlib import Path

import numpy as np
import pandas as pd

sys.path.append(str(Path(__file__).resolve().parent.parent / "python"))
import recordings  # noqa: E402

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
    bench.growth("acquire, CSV", "acquire tenth.csv | cat", "acquire million.csv | cat")
    bench.row("acquire, memory for a million rows", bench.megabytes(["acquire million.csv"]), "MB",
              at_most=20)


def run(bench):
    time_recordings(bench)
    time_tables(bench)
