"""Checks bandpower against MNE, SciPy and closed forms."""
import numpy as np
from mne.time_frequency import tfr_array_morlet
from scipy import signal

from peck_stream import Writer, frames, output, run
from signal_common import assert_ignores_blocks, complaint, main, noise, numbers, recording

BANDS = {"theta": (5, 8), "alpha": (9, 12), "beta": (13, 30), "gamma": (31, 80)}
METHODS = ("morlet", "hilbert", "welch", "causal")
AT = "bandpower --at t --window 0,0.5"


def session(samples, rate, table, **options):
    """The table ends before the signal starts, as it does when it comes from a file."""
    writer = Writer().rows(table).put("end", "trials")
    del writer.sequences["trials"]
    return writer.stretch(samples, rate, **options).close()


def morlet(samples, rate, frequencies):
    """Channels x frequencies x time."""
    return tfr_array_morlet(samples.T[None], rate, frequencies, 7, output="power")[0] / rate


def band_course(samples, rate, low, high):
    return morlet(samples, rate, np.arange(low, high + 1e-9)).mean((0, 1))


def means(course, rate, times, window):
    starts = np.floor((np.asarray(times) + window[0]) * rate + 0.5).astype(int)
    length = round((window[1] - window[0]) * rate)
    return np.array([course[..., start:start + length].mean(-1) for start in starts])


def assert_same(actual, expected, tolerance=1e-4):
    assert len(expected) and not np.isnan(expected).any()
    np.testing.assert_allclose(np.asarray(actual, float), expected, rtol=tolerance)


def trials():
    times = {"t": [9.0004, 2.1234, 5, 5], "b": [1, 2, 3, 7.7]}
    for rate in 1000, 160, 2500.005:
        samples = np.cumsum(noise(int(12 * rate), 3), axis=0)
        table = run(f"{AT} --baseline b --baseline-window 0.5,3.5",
                    session(samples, rate, times))["trials"]
        assert table["t"] == times["t"]
        for name, edges in BANDS.items():
            course = band_course(samples - samples.mean(0), rate, *edges)
            power = means(course, rate, times["t"], (0, 0.5))
            baseline = means(course, rate, times["b"][:3], (0.5, 3.5))
            assert_same(table[f"{name}_power"], power)
            assert_same(table[f"{name}_baseline"][:3], baseline)
            assert_same(table[name][:3], power[:3] / baseline)
            assert_same(10 ** (numbers(table, f"{name}_db")[:3] / 10), power[:3] / baseline)
        assert table["bandpower_status"] == ["ok"] * 3 + ["baseline: edge"]


def odd_bands():
    samples = noise(15000, 2)
    for low, high in (1, 250), (10, 10), (7.5, 12.7), (240, 250):
        table = run(f"bandpower --at t --window -2,3 --band x={low},{high}",
                    session(samples, 500, {"t": [10, 17]}))["trials"]
        assert_same(table["x_power"],
                    means(band_course(samples, 500, low, high), 500, [10, 17], (-2, 3)))


def beside_artefact():
    samples = noise(10000, 1)
    samples[5900:5910] += 1e6
    table = run(AT, session(samples, 1000, {"t": [5]}))["trials"]
    for name, edges in BANDS.items():
        assert_same(table[f"{name}_power"],
                    means(band_course(samples, 1000, *edges), 1000, [5], (0, 0.5)), 2e-3)


def white_noise():
    data = session(noise(200000, 8, "int32", offset=8e6), 500, {"t": [5]})
    for method in METHODS:
        table = run(f"bandpower --at t --window 0,390 --method {method}", data)["trials"]
        assert_same([table[f"{name}_power"][0] for name in BANDS], [2 * 100 ** 2 / 500] * 4, 0.03)


def welch():
    samples = noise(8000, 3, offset=500)
    for options, segment in ("", 500), ("--resolution 0.8", 625), ("--resolution 0.1", 2000):
        table = run(f"bandpower --at t --window 0,4 --method welch --band x=8,250 {options}",
                    session(samples, 500, {"t": [3]}))["trials"]
        frequencies, power = signal.welch(samples[1500:3500].T, 500, nperseg=segment)
        assert_same(table["x_power"], [power[:, frequencies >= 8 - 1e-9].mean()], 1e-6)


def hilbert():
    samples = noise(20000, 2)
    for low, high in (8, 13), (2, 100):
        table = run(f"bandpower --every 0.25 --method hilbert --band x={low},{high}",
                    recording(samples, 500))["power"]
        sigma = 500 * 7 / (2 * np.pi * low)
        taps = signal.firwin(2 * int(5 * sigma) + 1, [low, high], pass_zero=False, fs=500,
                             window=("gaussian", sigma))
        passed = signal.fftconvolve(samples, taps[:, None], axes=0)
        analytic = signal.hilbert(passed, axis=0)[len(taps) // 2:]
        course = (np.abs(analytic) ** 2).mean(1) / (500 * (taps ** 2).sum())
        assert_same(table["x_power"][20:-20], means(course, 500, table["time"][20:-20], (0, 0.25)))


def causal():
    samples = noise(6000, 3)
    table = run("bandpower --every 0.01 --window -0.2,0 --method causal",
                recording(samples, 1000))["power"]
    assert table["time"][0] == 0.2 and table["time"][-1] == 6
    for name, edges in BANDS.items():
        sos = signal.butter(2, edges, "band", fs=1000, output="sos")
        width = 500 * (signal.sosfilt(sos, signal.unit_impulse(20000)) ** 2).sum()
        course = (signal.sosfilt(sos, samples - samples[0], axis=0) ** 2).mean(1) / width
        assert_same(table[f"{name}_power"][200:],
                    means(course, 1000, table["time"][200:], (-0.2, 0)))
        assert table[f"{name}_power"][0] is None


def sliding():
    samples = noise(10000, 2)
    for step, window in (0.1, (0, 0.1)), (0.003, (-0.5, 0.5)), (0.3, (0, 0.05)), (2, (0, 3)):
        table = run(f"bandpower --every {step} --window {window[0]},{window[1]}",
                    recording(samples, 1000, origin=100.0))["power"]
        grid = np.round(np.arange(int(99 / step), int(111 / step)) * step, 6)
        grid = grid[(grid + window[0] >= 100 - 1e-9) & (grid + window[1] <= 110 + 1e-9)]
        assert table["time"] == grid.tolist()
        for name, (low, high) in BANDS.items():
            reach = int(5000 * 7 / (2 * np.pi * low)) / 1000 - 1e-9
            fits = (grid + window[0] - reach >= 100) & (grid + window[1] + reach <= 110)
            got = numbers(table, f"{name}_power")
            np.testing.assert_array_equal(np.isnan(got), ~fits)
            course = band_course(samples, 1000, low, high)
            assert_same(got[fits], means(course, 1000, grid[fits] - 100, window))


def maps():
    samples = noise(5000, 3)
    streams = run("bandpower --at t --window -0.5,1 --every 0.25 --spectrum 4,60 --resolution 2 "
                  "--per-channel --baseline t --baseline-window -1,0",
                  session(samples, 500, {"t": [4, 6], "cue": ["a", "b"]}, auxiliary=(1,)))
    assert streams["trials"] == {"t": [4, 6], "cue": ["a", "b"]}
    table, lags, frequencies = streams["power"], np.arange(-0.5, 1, 0.25), np.arange(4, 61, 2)
    keys = [(cue, lag, channel, frequency) for cue in "ab" for lag in lags
            for channel in ("ch1", "ch3") for frequency in frequencies]
    assert list(zip(*(table[key] for key in ("cue", "lag", "channel", "frequency")))) == keys
    course = morlet(samples[:, [0, 2]], 500, frequencies)
    power = np.array([means(course, 500, time + lags, (0, 0.25)) for time in (4, 6)])
    assert_same(table["power"], power.ravel())
    baseline = means(course, 500, [4, 6], (-1, 0))[:, None]
    assert_same(table["ratio"], (power / baseline).ravel(), 2e-4)


def auxiliary():
    samples = noise(5000, 3)
    alone = session(samples[:, [0, 2]], 1000, {"t": [2]})
    samples[:, 1] = np.nan
    beside = session(samples, 1000, {"t": [2]}, auxiliary=(1,))
    for method in METHODS:
        assert run(f"{AT} --method {method}", beside) == run(f"{AT} --method {method}", alone)


def reasons():
    rows = [(5, 1, "ok"), (0.5, 1, "edge"), (9, 1, "gap"), (15, 1, "gap"), (20.5, 1, "gap"),
            (25, 1, "ok"), (29.8, 1, "edge"), (31, 1, "outside recording"), (5, 2, "ok"),
            (-3, 1, "outside recording"), (0.5, 2, "edge"), (5, 3, "outside recording"),
            (1e300, 1, "outside recording"), (None, 1, "no time"), (5, None, "ambiguous clock")]
    times, clocks, expected = map(list, zip(*rows))
    writer = Writer().rows({"t": times, "clock_id": clocks})
    for gain, (origin, clock) in enumerate([(0.0, 1), (20.0, 1), (0.0, 2)], 1):
        writer.stretch(gain * noise(10000, 2), 1000, origin=origin, clock=clock)
    data = writer.close()
    table = run(f"{AT} 2>/dev/null", data)["trials"]
    assert table["bandpower_status"] == expected and table["t"] == times
    assert_same(numbers(table, "beta_power")[[5, 8]] / table["beta_power"][0], [4, 9], 1e-6)
    assert [x is not None for x in table["theta_power"]] == [x == "ok" for x in expected]
    assert np.flatnonzero(numbers(table, "gamma_power") > 0).tolist() == [0, 1, 2, 4, 5, 8, 10]
    status, said = complaint(AT, data)
    assert status == 0 and "4 of 15 rows lie outside" in said and "1 of 15 rows lie on" in said


def bad_samples():
    samples = noise(20000, 2)
    spoilt = samples.copy()
    spoilt[0, 0], spoilt[10000, 1] = np.nan, np.inf
    for method in METHODS:
        command = f"bandpower --every 0.1 --window 0,0.25 --per-channel --method {method}"
        clean, got = (run(command, recording(x, 1000))["power"] for x in (samples, spoilt))
        hit = np.array(got["bandpower_status"]) == "bad samples"
        assert hit[2 * 100 + 1] and not hit[10:2 * 85].any() and not hit[2 * 115:].any()
        assert set(np.array(got["channel"])[10:][hit[10:]]) == {"ch2"}
        for name in BANDS:
            power, expected = numbers(got, f"{name}_power"), numbers(clean, f"{name}_power")
            assert np.isnan(power[2 * 100 + 1])
            kept = np.isfinite(power) & (np.array(got["time"]) > 3)
            assert kept.sum() > 280
            assert_same(power[kept], expected[kept], 1e-3)


def flat():
    samples = np.full((9000, 2), 3000, "int16")
    for method in METHODS:
        table = run(f"downsample 400 | {AT} --baseline t --baseline-window -1,0 --method {method}",
                    session(samples, 1000, {"t": [5]}))["trials"]
        assert [table[key] for key in ("beta_power", "beta", "beta_db", "bandpower_status")] == [
            [0], [None], [None], ["flat"]]


def joined_late():
    """A monitor's first block is from the middle of a stretch."""
    samples = noise(6000, 2)
    whole = Writer().stretch(samples, 1000, origin=7.0).close()
    joined = Writer().stretch(samples[:0], 1000).put(
        "samples", "signal", clock=1, origin=0.0, start=7000, data=samples.tobytes()).close()
    for command in "bandpower --every 0.5", "downsample 300 | notch 50 | bandpower --every 0.5":
        assert run(command, joined) == run(command, whole)


def late_rows():
    samples, table = noise(60000, 2), {"t": [57, 35, 5]}
    early = run(AT, session(samples, 1000, table))["trials"]
    late = {live: Writer(live=live).stretch(samples, 1000).rows(table).close()
            for live in (False, True)}
    assert run(f"{AT} --history 60", late[False])["trials"] == early
    status, said = complaint(AT, late[False])
    assert status == 1 and "row 3 of 'trials'" in said and "--history" in said, said
    live = run(f"{AT} 2>/dev/null", late[True])["trials"]
    assert live["bandpower_status"] == ["ok", "ok", "too late"]
    assert live["gamma_power"] == early["gamma_power"][:2] + [None]


def delays():
    """A result goes out just before the sample that completes it."""
    data = session(noise(6000, 1), 1000, {"t": [2]}, block=1)
    for options, stream, rows, samples in (
            ("--at t --window 0,0.5", "trials", 1, 2500 + 1114 + 1),
            ("--at t --window 0,0.5 --band x=31,80", "trials", 1, 2500 + 179 + 1),
            ("--every 0.1", "power", 11, 2000 + 1114),
            ("--every 0.5 --method welch", "power", 4, 2000),
            ("--every 0.001 --method causal", "power", 2000, 2000)):
        seen = {"signal": 0, stream: 0}
        for frame in frames(output(f"bandpower {options} --keep-signal", data)):
            if frame.get("stream") in seen and seen[stream] < rows:
                seen[frame["stream"]] += frame.get("count", frame["type"] == "samples")
        assert seen["signal"] + 1 == samples, (options, seen)


def blocks():
    for method in METHODS:
        assert_ignores_blocks(f"bandpower --every 0.07 --window 0,0.3 --method {method}", 500, 3000)


def stimulus_peaks(path):
    streams = run(f"acquire '{path}' --rate 256 --channels 'Right AUX',Marker0")
    samples, markers = streams["signal"].values.T
    onsets = np.flatnonzero(markers)
    data = session(samples[:, None].copy(), 256, {"t": onsets / 256, "marker": markers[onsets]})
    table = run("bandpower --at t --window 0,3 --spectrum 18,40", data)["power"]
    power = numbers(table, "power").reshape(len(onsets), -1)
    peaks = [18 + np.nanmean(power[markers[onsets] == marker], 0).argmax() for marker in (1, 2)]
    assert peaks == [30, 20], peaks


main(globals())
