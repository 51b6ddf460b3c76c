"""What the checks of correlate, contrast and summarize share."""
import sys

import numpy as np

import peck_stream

RNG = np.random.default_rng(7)


def stream_of(table, batch=4096):
    """A stream whose table `trials` has the given columns, in batches of so many rows."""
    writer = peck_stream.Writer(main="trials")
    count = len(next(iter(table.values())))
    for start in range(0, max(count, 1), batch):
        writer.rows({name: cells[start:start + batch] for name, cells in table.items()})
    return writer.close()


def result(command, table, batch=4096):
    """The rows of the command's main output, as dicts in which a missing cell is NaN."""
    data = peck_stream.output(command, stream_of(table, batch))
    columns = peck_stream.read(data)[peck_stream.frames(data)[0]["main"]]
    return [{name: np.nan if cell is None else cell for name, cell in zip(columns, cells)}
            for cells in zip(*columns.values())]


def stacked(samples, *names):
    """One table of several samples, each a tuple of columns, numbered in the column `case`."""
    table = {name: np.concatenate(parts) for name, parts in zip(names, zip(*samples))}
    table["case"] = np.repeat(np.arange(len(samples)), [len(sample[0]) for sample in samples])
    return table


def expect(row, rtol=1e-7, **expected):
    """Checks some cells of a row."""
    for name, value in expected.items():
        if isinstance(value, str):
            assert row[name] == value, (name, value, row)
        else:
            np.testing.assert_allclose(row[name], value, rtol, 1e-12, err_msg=f"{name} in {row}")


def main(checks):
    """Runs the check that the command line names."""
    checks[sys.argv[1]]()
