"""Reads what plot-export writes with other people's software: `check_export.py CHECK`."""
import csv
import json
import subprocess
import sys

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

import peck_stream

RANDOM = np.random.default_rng(5)
NUMBERS = [0.1, -1 / 3, None, 1e-300, 12345678901234.5, -2.0]
LABELS = ["S+", "Größe 脳", None, 'a "b", c;\td', "two\nlines", "it's \\"]
TABLE = {"q_S+": NUMBERS, "q_S-": NUMBERS[::-1], "it's/µ": LABELS, "id": ["x", 7, 8, 9, 1.5, "y"]}
EVENTS = {"time": [100.5, 100.5, 101.25], "label": ["cue", "Größe", 7], "duration": [0, 0.5, None]}
FILLED = [np.nan if number is None else number for number in NUMBERS]
TEXTS = [label or "" for label in LABELS]


def export(data, *arguments):
    """Returns what it printed on stderr."""
    return subprocess.run(["plot-export", *arguments], input=data, check=True,
                          stderr=subprocess.PIPE).stderr.decode()


def export_table(path, table=TABLE):
    export(peck_stream.Writer("trials").rows(table).close(), "-o", path)


def recording(stretches, rate, gain=0.25, offset=0.0):
    """A stream with events, whose last channel is auxiliary; and its times and values."""
    channels = [{"name": name, "unit": "uV", "gain": gain, "offset": offset,
                 "auxiliary": name == "sync"} for name in ("Fz", "Cz", "sync")]
    writer = peck_stream.Writer().rows(EVENTS, "events")
    writer.put("signal", "signal", rate=rate, dtype=stretches[0][1].dtype.name, channels=channels)
    for number, (origin, samples) in enumerate(stretches):
        if number:
            writer.put("gap", "signal", text="pause")
        writer.put("samples", "signal", clock=1, origin=origin, start=0, data=samples.tobytes())
    times = np.concatenate([origin + np.arange(len(part)) / rate for origin, part in stretches])
    values = np.concatenate([part for _, part in stretches]).astype(float) * gain + offset
    return writer.close(), times, values


def integers(count):
    return RANDOM.integers(-32768, 32768, (count, 3)).astype("int16")


def check_text():
    for name, separator in ("t.csv", ","), ("t.tsv", "\t"):
        export_table(name)
        with open(name, newline="", encoding="utf-8") as file:
            rows = list(csv.DictReader(file, delimiter=separator))
        assert [float(row["q_S+"]) if row["q_S+"] else None for row in rows] == NUMBERS
        assert [row["it's/µ"] for row in rows] == TEXTS
    export_table("t.jsonl")
    with open("t.jsonl", encoding="utf-8") as file:
        assert list(map(json.loads, file)) == [dict(zip(TABLE, r)) for r in zip(*TABLE.values())]
    export_table("t.nul", {"a": LABELS, "b": ["=1"] * 6})
    with open("t.nul", encoding="utf-8") as file:
        assert file.read() == "".join(f"{text}\0=1\0" for text in TEXTS)


def check_digits():
    numbers = RANDOM.normal(size=20000) * 10.0 ** RANDOM.integers(-20, 20, 20000)
    export_table("t.csv", {"x": numbers})
    assert_array_equal(np.loadtxt("t.csv", skiprows=1), numbers)


def check_signal():
    data, times, values = recording([(100.0, integers(30000)), (200.0, integers(11))], 1000.0)
    export(data, "-o", "s.csv", "-o", "s.npy")
    expected = np.column_stack([times, values])
    assert_array_equal(np.loadtxt("s.csv", delimiter=",", skiprows=1), expected)
    assert_array_equal(np.load("s.npy"), expected)
    export(data, "--columns", "sync,Fz", "--where", "Cz > 0", "-o", "s.csv", "-o", "s.npy")
    expected = expected[expected[:, 2] > 0][:, [0, 3, 1]]
    assert_array_equal(np.loadtxt("s.csv", delimiter=",", skiprows=1), expected)
    assert_array_equal(np.load("s.npy"), expected)


def check_npy():
    export_table("t.npy")
    table = np.load("t.npy")
    assert table.dtype.names == tuple(TABLE)
    assert_array_equal(table["q_S+"], FILLED)
    assert table["it's/µ"].tolist() == TEXTS
    assert table["id"].tolist() == ["x", "7", "8", "9", "1.5", "y"]


def check_matlab():
    from scipy.io import loadmat
    export_table("t.mat")
    table = loadmat("t.mat")
    assert_array_equal(table["q_S_plus"][:, 0], FILLED)
    assert_array_equal(table["q_S_minus"][::-1, 0], FILLED)
    assert ["".join(cell) for cell in table["it_s___"][:, 0]] == TEXTS
    data, times, values = recording([(100.0, integers(30000)), (200.0, integers(11))], 1000.0)
    export(data, "-o", "s.mat")
    signal = loadmat("s.mat", simplify_cells=True)
    assert_array_equal(signal["data"].T, values)
    assert_array_equal(signal["time"], times)
    assert (signal["rate"], list(signal["channels"])) == (1000, ["Fz", "Cz", "sync"])


def read_edf(data, *arguments):
    import mne
    said = export(data, "-o", "s.edf", *arguments)
    raw = mne.io.read_raw_edf("s.edf", verbose="error")
    return raw, raw.get_data().T * 1e6, said


def check_edf():
    for rate, count, gain in (1000.0, 3000, 0.25), (30000.0, 45003, 0.195), (250.0, 499, -0.1):
        data, _, values = recording([(100.0, integers(count))], rate, gain)
        raw, read, said = read_edf(data, "--start", "2027-01-31T23:59:00")
        assert (said, raw.ch_names) == ("", ["Fz", "Cz", "sync"])
        assert_allclose(raw.info["sfreq"], rate, rtol=1e-12)
        assert_allclose(read, values, rtol=0, atol=1e-8)
        assert str(raw.info["meas_date"]) == "2027-02-01 00:00:40+00:00"
        assert sorted(zip(raw.annotations.onset, raw.annotations.duration,
                          raw.annotations.description)) == [
            (0.5, 0, "cue"), (0.5, 0.5, "Größe"), (1.25, 0, "7")]


def check_edf_rounding():
    data, _, values = recording([(100.0, RANDOM.normal(0, 50, (515, 3)).astype("f4"))], 256.0, 1.0)
    raw, read, said = read_edf(data)
    step = np.ptp(values, axis=0) / 65535
    assert (abs(read[:515] - values) <= 0.501 * step).all() and "16 bits" in said
    assert_array_equal(read[515:] - read[514], 0)
    filled = raw.annotations[raw.annotations.description == "BAD_ACQ_SKIP"]
    assert_allclose([filled.onset[0], filled.duration[0]], [515 / 256, (len(read) - 515) / 256],
                    atol=1e-5)


def check_edf_gaps():
    data, _, values = recording([(0.0, integers(1500)), (7.25, integers(250))], 1000.0)
    assert_allclose(read_edf(data)[1], values, rtol=0, atol=1e-8)
    stretches = peck_stream.run("acquire s.edf")["signal"].stretches
    assert [(part.origin, len(part.values)) for part in stretches] == [(0, 1500), (7.25, 250)]


def nwb_cases():
    whole = [(100.0, integers(30000))]
    for stretches, offset in (whole, 0.0), (whole + [(200.0, integers(11))], 3.0):
        data, times, values = recording(stretches, 1000.0, offset=offset)
        export(data, "-o", "s.nwb", "--start", "2027-01-31T14:05:00-03:30")
        yield times, values * 1e-6


def map_stream():
    """Three trials with axes, with a cell absent from the second, and a status in codes."""
    power = RANDOM.random((3, 2, 3, 4), "f4")
    absent = np.zeros(power.shape, "u1")
    absent[1, 1, 0, 2] = 1
    axes = {"channel": ["Cz", "Größe"], "frequency": [4, 8, 16], "lag": [0, 0.1, 0.2, 0.3]}
    writer = peck_stream.Writer("power").put(
        "table", "power", axes=[{"name": k, "unit": "", "values": v} for k, v in axes.items()],
        columns=[{"unit": "", **column} for column in [
            {"name": "cue"}, *({"name": name, "axis": a} for a, name in enumerate(axes)),
            {"name": "power", "dtype": "float32", "along": [0, 1, 2]},
            {"name": "base", "dtype": "any", "along": [0, 2]},
            {"name": "status", "dtype": "uint8", "along": [1], "levels": ["ok", "edge"]}]])
    base = RANDOM.random((3, 2, 4))
    for row, cue in enumerate("aba"):
        writer.put("rows", "power", count=1, absent=absent[row].tobytes(), data=[
            cue, None, None, None, power[row].tobytes(), base[row].tobytes(), bytes([1, 0, 0])])
    return writer.close(), axes, np.where(absent, np.nan, power), base, absent


def check_arrays():
    import h5py
    from scipy.io import loadmat
    data, axes, power, base, absent = map_stream()
    export(data, "-o", "t.npy", "-o", "t.mat", "-o", "t.nwb")
    table, matlab = np.load("t.npy"), loadmat("t.mat", simplify_cells=True)
    assert table["power"].dtype == matlab["power"].dtype == "float32"
    assert list(matlab["dimensions"]) == [*axes, "row"]
    assert loadmat("t.mat")["base"].shape == (2, 1, 4, 3)
    with h5py.File("t.nwb") as file:
        for name, values in {"power": power, "base": base, "absent": absent}.items():
            assert_array_equal(table[name], values)
            assert_array_equal(matlab[name], np.moveaxis(values, 0, -1))
            assert_array_equal(file["analysis/power"][name], values)
        for name, values in {**axes, "status_levels": ["ok", "edge"]}.items():
            stored = file[f"analysis/power_{name}/{name}"]
            assert list(stored.asstr() if stored.dtype == object else stored) == values
            assert list(table[name][0]) == list(matlab[name]) == values
        assert list(file["analysis/power/status"][0]) == [1, 0, 0]
    assert list(table["cue"]) == list(matlab["cue"]) == ["a", "b", "a"]
    assert list(table["status"][0]) == [1, 0, 0] and list(matlab["status"][:, 0]) == [2, 1, 1]
    export(data, "--where", "lag > 0.1 and cue == 'a'", "--columns", "power", "-o", "t.npy")
    part = np.load("t.npy")
    assert part.dtype.names == ("power", *axes) and list(part["lag"][0]) == [0.2, 0.3]
    assert_array_equal(part["power"], power[::2, ..., 2:])
    peck_stream.output("summarize -t power --y power --by frequency,lag | plot-export -o t.npy",
                       data)
    assert_allclose(np.load("t.npy")["power_mean"], np.nanmean(power, (0, 1)), 1e-6)
    export(data, "--where", "0", "-o", "t.npy", "-o", "t.mat", "-o", "t.nwb")
    assert np.load("t.npy")["power"].shape == (0, 2, 3, 4)


def check_hdf5():
    import h5py
    for times, volts in nwb_cases():
        with h5py.File("s.nwb") as file:
            series = file["acquisition/signal"]
            scale = series["data"].attrs["conversion"] * series["channel_conversion"][:]
            assert_allclose(series["data"][:] * scale, volts[:, :2], rtol=1e-14)
            if "timestamps" in series:
                assert_array_equal(series["timestamps"], times)
            else:
                assert series["starting_time"][()] == times[0]
            assert list(file["analysis/events/label"].asstr()) == ["cue", "Größe", "7"]


def check_nwb():
    import pynwb
    for times, volts in nwb_cases():
        assert pynwb.validate(path="s.nwb") == []
        with pynwb.NWBHDF5IO("s.nwb") as file:
            session = file.read()
            neural, sync = session.acquisition["signal"], session.acquisition["sync"]
            assert_allclose(neural.get_data_in_units(), volts[:, :2], rtol=1e-14)
            assert_allclose(sync.get_data_in_units(), volts[:, 2], rtol=1e-14, atol=1e-18)
            assert_allclose(neural.get_timestamps(), times, rtol=1e-14)
            assert_allclose(sync.get_timestamps(), times, rtol=1e-14)
            assert list(neural.electrodes[:]["channel_name"]) == ["Fz", "Cz"]
            assert session.session_start_time.isoformat() == "2027-01-31T14:05:00-03:30"
            assert list(session.analysis["events"]["time"][:]) == EVENTS["time"]
    data, axes, power, *_ = map_stream()
    export(data, "-o", "t.nwb")
    assert pynwb.validate(path="t.nwb") == []
    with pynwb.NWBHDF5IO("t.nwb") as file:
        analysis = file.read().analysis
        assert_array_equal(analysis["power"]["power"][:], power)
        assert list(analysis["power_lag"]["lag"][:]) == axes["lag"]
    export_table("t.nwb", {"start_time": np.arange(6), **TABLE})
    assert pynwb.validate(path="t.nwb") == []
    with pynwb.NWBHDF5IO("t.nwb") as file:
        trials = file.read().trials.to_dataframe()
        assert_array_equal(trials["q_S+"], FILLED)
        assert trials["stop_time"].isna().all()
        assert list(trials["it's_µ"]) == TEXTS and trials["id_2"][0] == "x"


if __name__ == "__main__":
    globals()[f"check_{sys.argv[1]}"]()
