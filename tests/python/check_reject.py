"""Checks reject on trials whose artefacts are known."""
import numpy as np

from peck_stream import Writer, blocks, output, run
from signal_common import main

RANDOM = np.random.default_rng(0)


def flagged(columns, options=""):
    table = run(f"reject {options}", Writer("trials").rows(columns).close())["trials"]
    return np.flatnonzero(table["rejected"]).tolist()


def hidden_artefacts():
    power = RANDOM.gamma(20, size=100)
    power[:20] *= 12
    power[20] *= 1e4
    assert flagged({"gamma_power": power}) == list(range(21))
    assert flagged({"gamma_power": power}, "--rule mean") == [20]


def sessions():
    power = RANDOM.gamma(20, size=500) * np.repeat([1] * 9 + [30], 50)
    power[7] *= 10
    table = {"session": np.repeat(np.arange(10.0), 50), "gamma_power": power}
    assert flagged(table) == [7]
    assert len(flagged(table, "--rule mean")) > 35


def low_power():
    power = RANDOM.gamma(20, size=50)
    power[[3, 4, 5]] *= [0.05, 1e-9, 0]
    assert flagged({"gamma_power": power}) == [3, 4, 5]


def clean_trials():
    """One channel in a narrow band is the widest case: its power is exponential."""
    for shape, most in (1, 0.015), (2, 0.002), (8, 0.001):
        assert len(flagged({"x_power": RANDOM.gamma(shape, size=5000)})) <= most * 5000, shape


def maps():
    axes = {"channel": ["a", "b"], "lag": [0.1, 0.2, 0.3], "frequency": [4.0, 8.0, 80.0]}
    scale = np.array([1, 100])[:, None, None] * np.array([1000, 30, 1])
    power = (RANDOM.gamma(20, size=(30, 2, 3, 3)) * scale).astype("f4")
    baseline = (RANDOM.gamma(20, size=(30, 2, 1, 3)) * scale).astype("f4")
    power[4, 0, 1, 2] *= 40
    baseline[9, 1, 0, 0] /= 100
    measures = {"power": power, "baseline": baseline, "db": np.log10(power / baseline)}
    data = Writer("power").blocks({"trial": np.arange(30.0)}, axes, measures).close()
    blanked = np.zeros(power.shape, bool)
    blanked[4, 0, :, 2] = blanked[9, 1, :, 0] = True
    for command in "reject -t power", "PECK_MEMORY_MB=0 reject -t power --by channel":
        got = blocks(output(command, data))
        for name, values in measures.items():
            np.testing.assert_array_equal(got[name], np.where(blanked, np.nan, values))
        np.testing.assert_array_equal(got["rejected"], blanked)
    from_csv = run("plot-export | acquire | reject --by lag", data)["trials"]
    assert sum(from_csv["rejected"]) == 4


def peak_to_peak():
    amplitude = RANDOM.normal(500, 20, (40, 3, 50)).astype("f4")
    amplitude[5, 0, 0] = np.nan
    axes = {"channel": ["a", "b", "c"], "lag": np.arange(50) / 100}
    data = Writer("epochs").blocks({"trial": np.arange(40.0)}, axes, {"amplitude": amplitude},
                                   name="epochs").close()
    got = blocks(output("reject --peak-to-peak 105", data))
    over = (np.nanmax(amplitude, 2) - np.nanmin(amplitude, 2) > 105).sum(1)
    assert 5 < np.count_nonzero(over) < 35
    np.testing.assert_array_equal(got["rejected"][:, 0, 0], over)
    np.testing.assert_array_equal(got["amplitude"],
                                  np.where(over[:, None, None], np.nan, amplitude))


main(globals())
