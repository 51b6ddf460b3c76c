"""awkward.py write: makes a stream for each case below from good.peck, in CASE.peck.
awkward.py recovered CLEAN SPOILT: faults in the samples left no trace far from themselves."""
import sys
from pathlib import Path

import numpy as np

import peck_stream

FAULT_SECONDS = 6


def spoil_samples(samples, rate, table):
    at = int(FAULT_SECONDS * rate)
    samples[at:at + 3, 0] = np.nan, np.inf, -np.inf
    samples[at + 9, 1] = np.inf


def flatten(samples, rate, table):
    samples[:, 0], samples[:, 1] = 0, 250


def fill_numbers(*values):
    """Puts the values in turn in some rows of each column of numbers."""
    def fill(samples, rate, table):
        for name, cells in table.items():
            if name not in ("run", "session", "trial") and not isinstance(cells[0], str):
                cells[3:3 + len(values)] = values
    return fill


def keep_rows(count):
    def keep(samples, rate, table):
        for cells in table.values():
            del cells[count:]
    return keep


def blank(samples, rate, table):
    for cells in table.values():
        cells[:] = [None] * len(cells)


CASES = {
    "clean": lambda samples, rate, table: None,
    "bad-samples": spoil_samples,
    "flat": flatten,
    "nan-cells": fill_numbers(np.nan, np.nan),
    "infinite-cells": fill_numbers(np.inf, -np.inf),
    "huge-cells": fill_numbers(1e308, -1e308, 1e308, 5e-324),
    "no-rows": keep_rows(0),
    "one-row": keep_rows(1),
    "all-missing": blank,
}


def write():
    for case, change in CASES.items():
        streams = peck_stream.read(Path("good.peck").read_bytes())
        signal = streams.pop("signal")
        samples = signal.values.astype("<f4")
        writer = peck_stream.Writer("trials")
        for name, table in streams.items():
            change(samples, signal.rate, table)
            writer.rows(table, name)
        Path(f"{case}.peck").write_bytes(writer.stretch(samples, signal.rate).close())


def recovered(clean, spoilt):
    clean, spoilt = (peck_stream.read(Path(path).read_bytes()) for path in (clean, spoilt))
    if "signal" in clean:
        later = int(5 * FAULT_SECONDS * clean["signal"].rate)
        expected = clean["signal"].values[later:]
        assert len(expected) and np.allclose(spoilt["signal"].values[later:], expected, atol=0.01)


if __name__ == "__main__":
    {"write": write, "recovered": recovered}[sys.argv[1]](*sys.argv[2:])
