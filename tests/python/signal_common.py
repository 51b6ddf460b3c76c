"""What the checks of the signal filters share."""
import subprocess
import sys

import numpy as np

from peck_stream import Writer, output, run

DTYPES = ("int16", "int32", "float32", "float64")


def noise(rows, channels, dtype="float64", seed=0, offset=0):
    values = np.random.default_rng(seed).normal(offset, 100, (rows, channels))
    return values.astype(dtype)


def recording(samples, rate, **options):
    return Writer().stretch(samples, rate, **options).close()


def filtered(command, samples, rate, **options):
    return run(command, recording(samples, rate, **options))["signal"].values


def numbers(table, name):
    return np.array(table[name], float)


def assert_close(actual, expected, share):
    """Every difference is within a share of the expected values' spread."""
    assert actual.shape == expected.shape, (actual.shape, expected.shape)
    error = np.abs(actual - expected).max() / expected.std()
    assert error <= share, error


def assert_ignores_blocks(command, rate, rows=6000):
    for channels, dtype in (2, "int16"), (3, "float32"), (13, "int32"), (70, "float64"):
        samples = noise(rows, channels, dtype)
        if dtype.startswith("float"):
            samples[rows // 2, 0] = np.nan
        streams = [recording(samples, rate, block=block) for block in (1, 37, rows)]
        exported = {output(f"{command} | plot-export | cksum", data) for data in streams}
        assert len(exported) == 1, (command, channels)


def assert_restarts_at_gaps(command, rate):
    parts = [noise(rows, 3, seed=rows, offset=rows) for rows in (5000, 1, 3001)]
    writer = Writer()
    for i, part in enumerate(parts):
        writer.stretch(part, rate, origin=100.5 * i, clock=1 + i // 2)
    stretches = run(command, writer.close())["signal"].stretches
    assert [(s.clock, s.origin) for s in stretches] == [(1, 0), (1, 100.5), (2, 201)]
    for stretch, part in zip(stretches, parts):
        np.testing.assert_array_equal(stretch.values, filtered(command, part, rate))


def complaint(command, data):
    """The exit status of a command, and what it printed on stderr."""
    done = subprocess.run(["bash", "-c", command], input=data, capture_output=True)
    return done.returncode, done.stderr.decode()


def main(checks):
    checks[sys.argv[1]](*sys.argv[2:])
