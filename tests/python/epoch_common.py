"""What the checks of the programs that cut windows share."""
import numpy as np

from peck_stream import Writer


def session(samples, rate, table, **options):
    """The table ends before the signal starts, as it does when it comes from a file."""
    writer = Writer().rows(table).put("end", "trials")
    del writer.sequences["trials"]
    return writer.stretch(samples, rate, **options).close()


def means(course, rate, times, window):
    starts = np.floor((np.asarray(times) + window[0]) * rate + 0.5).astype(int)
    length = round((window[1] - window[0]) * rate)
    return np.array([course[..., start:start + length].mean(-1) for start in starts])


def assert_same(actual, expected, tolerance=1e-4):
    assert len(expected) and not np.isnan(expected).any()
    np.testing.assert_allclose(np.asarray(actual, float), expected, rtol=tolerance)
