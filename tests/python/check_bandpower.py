"""Checks bandpower against MNE, SciPy and closed forms."""
import numpy as np

from epoch_common import assert_same, means, session
from peck_stream import Writer, blocks, frames, output, run
from signal_common import assert_ignores_blocks, complaint, main, noise, numbers, recording

BANDS = {"theta": (5, 8), "alpha": (9, 12), "beta": (13, 30), "gamma": (31, 80)}
METHODS = ("morlet", "hilbert", "welch", "multitaper", "causal")
AT = "bandpower --at t --window 0,0.5"


def morlet(samples, rate, frequencies, cycles=7):
    """Channels x frequencies x time."""
    from mne.time_frequency import tfr_array_morlet
    return tfr_array_morlet(samples.T[None], rate, frequencies, cycles, zero_mean=True,
                            output="power")[0] / rate


def band_course(samples, rate, low, high):
    return morlet(samples, rate, np.arange(low, high + 1e-9)).mean((0, 1))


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
            length = round(rate / 2)
            starts = np.floor((np.array(times["b"][:3]) + 0.5) * rate + 0.5)[:, None] + np.unique(
                [*range(0, round(3 * rate) - length + 1, length), round(3 * rate) - length])
            pieces = [means(course, rate, each / rate, (0, 0.5)) for each in starts]
            assert_same(10 ** (numbers(table, f"{name}_db")[:3] / 10),
                        power[:3] / np.exp(np.log(pieces).mean(1)))
        assert table["bandpower_status"] == ["ok"] * 3 + ["baseline_edge"]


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
    from scipy import signal
    samples = noise(8000, 3, offset=500)
    for options, segment in ("", 500), ("--resolution 0.8", 625), ("--resolution 0.1", 2000):
        table = run(f"bandpower --at t --window 0,4 --method welch --band x=8,250 {options}",
                    session(samples, 500, {"t": [3]}))["trials"]
        frequencies, power = signal.welch(samples[1500:3500].T, 500, nperseg=segment)
        assert_same(table["x_power"], [power[:, frequencies >= 8 - 1e-9].mean()], 1e-6)


def hilbert():
    from scipy import signal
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


def causal(channels):
    from scipy import signal
    samples = noise(6000, int(channels))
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
                  "--per-channel --baseline-window -2,-1",
                  session(samples, 500, {"t": [4, 6], "cue": ["a", "b"]}, auxiliary=(1,)))
    assert streams["trials"] == {"t": [4, 6], "cue": ["a", "b"]}
    table, lags, frequencies = streams["power"], np.arange(-0.5, 1, 0.25), np.arange(4, 61, 2)
    keys = [(cue, lag, channel, frequency) for cue in "ab" for lag in lags + 0.125
            for channel in ("ch1", "ch3") for frequency in frequencies]
    assert list(zip(*(table[key] for key in ("cue", "lag", "channel", "frequency")))) == keys
    course = morlet(samples[:, [0, 2]], 500, frequencies)
    power = np.array([means(course, 500, time + lags, (0, 0.25)) for time in (4, 6)])
    assert_same(table["power"], power.ravel())
    baseline = means(course, 500, [4, 6], (-2, -1))[:, None]
    assert_same(table["ratio"], (power / baseline).ravel(), 2e-4)


def fine_maps():
    """Short steps, at a rate that they do not divide, up to Nyquist and beside an artefact."""
    samples = noise(3000, 2)
    samples[1500, 1] += 1e4
    starts = np.arange(-50, 100) / 100
    for text, top, cycles in ("7", 128, 7), ("3", 90, 3), ("2,12", 128, np.linspace(2, 12, 63)):
        frequencies = np.arange(4, top + 1, 2)
        power = blocks(output(f"bandpower --at t --window -0.5,1 --every 0.01 --spectrum 4,{top} "
                              f"--resolution 2 --per-channel --cycles {text}",
                              session(samples, 256, {"t": [5.7001]})), "power")["power"][0]
        course = morlet(samples, 256, frequencies, cycles)
        expected = means(course, 256, 5.7001 + starts, (0, 0.01))
        np.testing.assert_allclose(power, expected, 2e-3, 1e-4 * np.median(expected))


def multitaper():
    from mne.time_frequency import psd_array_multitaper
    samples = np.cumsum(noise(4000, 3), axis=0)
    for option, bandwidth, length in ("", None, 1000), ("--bandwidth 3", 3, 1255):
        table = run(f"bandpower --at t --window 0,{length / 500} --method multitaper {option} "
                    "--band x=8,13 --band y=200,250 --per-channel",
                    session(samples, 500, {"t": [3]}))["power"]
        power, at = psd_array_multitaper(samples[1500:][:length].T, 500, bandwidth=bandwidth,
                                         normalization="full", verbose=False)
        assert_same(table["x_power"], power[:, (at >= 8) & (at <= 13)].mean(1))
        assert_same(table["y_power"], power[:, at >= 200].mean(1))
    table = run("bandpower --at t --window 0,1 --every 0.25 --width 0.5 --method multitaper "
                "--spectrum 10,30", session(samples[:, :1], 500, {"t": [3.001]}))["power"]
    segments = [samples[1438 + 125 * step:][:250, 0] for step in range(4)]
    power = psd_array_multitaper(np.array(segments), 500, 10, 30, normalization="full",
                                 verbose=False)[0]
    assert_same(numbers(table, "power").reshape(4, 21)[:, ::2], power)


def groups():
    data = session(noise(4000, 5) * np.arange(1, 6), 500, {"t": [3, 5]}, auxiliary=(4,))
    for method in METHODS:
        each = blocks(output(f"{AT} --method {method} --per-channel", data), "power")["beta_power"]
        areas = blocks(output(f"{AT} --method {method} --group a=ch4,ch1 --group 'b=ch[2-5]'",
                              data), "power")
        assert list(areas.axes["channel"]) == ["a", "b"]
        assert_same(areas["beta_power"], np.c_[each[:, [0, 3]].mean(1), each[:, 1:].mean(1)])


def unbiased_decibels():
    """Of noise, whichever of the window and the baseline is longer, and however that is cut."""
    times = np.arange(6, 4000, 5)
    data = session(noise(4006 * 200, 1, "float32"), 200, {"t": times})
    for options in ("--window 0,0.05 --baseline-window -3,-1",
                    "--window 0,1.7 --baseline-window -1.2,-1",
                    "--window 0,0.5 --baseline-window -0.4,0",
                    "--window 0,0.2 --every 0.02 --baseline-window -1,0",
                    "--window 0,0.3 --baseline-window -2,0 --method causal",
                    "--window 0,1 --baseline-window -2.7,0 --method welch",
                    "--window 0,1 --baseline-window -2.7,0 --method multitaper"):
        db = blocks(output(f"bandpower --at t {options} --spectrum 20,60 --resolution 20",
                           data), "power")["db"].reshape(len(times), -1, 3).mean(1)
        assert (abs(db.mean(0)) < 3.5 * db.std(0) / np.sqrt(len(times))).all(), options


def baseline_before_burst():
    times, seconds = np.arange(5, 100, 5), np.arange(105 * 250) / 250
    quiet = noise(len(seconds), 1)
    for hertz, method in (5, "morlet"), (7, "morlet"), (10, "hilbert"), (40, "morlet"):
        burst = quiet + (1000 * np.sin(2 * np.pi * hertz * seconds) * (seconds % 5 < 1))[:, None]
        for start in -2, -1, -0.5:
            command = f"{AT} --baseline-window {start},0 --method {method} 2>/dev/null"
            plain, raised = (run(command, session(x, 250, {"t": times}))["trials"]
                             for x in (quiet, burst))
            lost = start == -0.5
            assert set(raised["bandpower_status"]) == {
                "baseline_must_end_0.67_s_before_event" if lost else "ok"}
            for name in BANDS:
                rise = numbers(raised, f"{name}_baseline") / numbers(plain, f"{name}_baseline")
                assert np.isnan(rise).all() if lost and name == "theta" else (
                    10 * np.log10(rise.mean()) < 0.5), (hertz, start, name)
    early = run(f"{AT} --baseline-window -1.17,-0.67", session(burst, 250, {"t": times}))["trials"]
    assert set(early["bandpower_status"]) == {"ok"}


def held_values():
    samples, times = noise(30000, 3), {"t": [5, 9, 10.2, 11.5, 14, 20]}
    railed = samples.copy()
    railed[10000:11000, 1] = 8000
    clean, got = (run(f"{AT} --per-channel", session(x, 1000, times))["power"]
                  for x in (samples, railed))
    assert got["bandpower_status"][1::3] == ["ok", "held", "held", "held", "ok", "ok"]
    assert set(got["bandpower_status"][::3]) == {"ok"}
    gamma = numbers(got, "gamma_power")
    assert np.flatnonzero(np.isnan(gamma)).tolist() == [7]
    assert_same(np.delete(gamma, 7), np.delete(clean["gamma_power"], 7), 1e-3)
    railed[:, 1] = 8000
    assert "held value in ch2;" in complaint(AT, session(railed, 1000, times))[1]


def auxiliary():
    samples = noise(5000, 3)
    alone = session(samples[:, [0, 2]], 1000, {"t": [2]})
    samples[:, 1] = np.nan
    beside = session(samples, 1000, {"t": [2]}, auxiliary=(1,))
    for method in METHODS:
        assert run(f"{AT} --method {method}", beside) == run(f"{AT} --method {method}", alone)


def reasons():
    rows = [(5, 1, "ok"), (0.5, 1, "edge"), (9, 1, "gap"), (15, 1, "gap"), (20.5, 1, "gap"),
            (25, 1, "ok"), (29.8, 1, "edge"), (31, 1, "outside_recording"), (5, 2, "ok"),
            (-3, 1, "outside_recording"), (0.5, 2, "edge"), (5, 3, "outside_recording"),
            (1e300, 1, "outside_recording"), (None, 1, "no_time"), (5, None, "ambiguous_clock")]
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
        hit = np.array(got["bandpower_status"]) == "bad_samples"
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
        table = run(f"downsample 400 | {AT} --baseline-window -2,-1 --method {method}",
                    session(samples, 1000, {"t": [5]}))["trials"]
        assert [table[key] for key in ("beta_power", "beta", "beta_db", "bandpower_status")] == [
            [None], [None], [None], ["held"]]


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
    assert live["bandpower_status"] == ["ok", "ok", "too_late"]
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


def block_sizes():
    for method in METHODS:
        assert_ignores_blocks(f"bandpower --every 0.07 --window 0,0.3 --method {method}", 500, 3000)
    assert_ignores_blocks("bandpower --every 0.07 --spectrum 20,29", 500, 1500)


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
