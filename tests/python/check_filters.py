"""Checks downsample, bandpass, notch, reref and quality against SciPy, NumPy and closed forms."""
import numpy as np
from scipy import signal

from peck_stream import Writer, run
from signal_common import (DTYPES, assert_close, assert_ignores_blocks, assert_restarts_at_gaps,
                           filtered, main, noise, recording)

RATE_CHANGES = [(30000, 1000), (44100, 1000), (25000, 1000), (2500.005, 1000), (2000, 1000),
                (1017.25, 1000), (999.99, 1000), (30000, 250), (2048, 10), (256, 160),
                (6000, 1000), (12000, 1000), (24414.0625, 1000), (30000.3, 1000)]


def tones(frequencies, rate, rows):
    return np.cos(2 * np.pi * np.outer(np.arange(rows) / rate, frequencies) + 1)


def downsampled_tones(frequencies, rate, new):
    samples = tones(frequencies, rate, int(200 * rate / new))
    return filtered(f"downsample {new}", samples, rate)


def passband():
    for rate, new in RATE_CHANGES:
        frequencies = np.linspace(0, 0.4 * new, 21)
        got = downsampled_tones(frequencies, rate, new)
        error = np.abs(got - tones(frequencies, new, len(got)))[30:-30].max()
        assert error < 5e-4, (rate, new, error)


def stopband():
    for rate, new in RATE_CHANGES:
        offsets = np.array([-0.4, -0.39, -0.37, -0.3, -0.1, 0, 0.2, 0.33, 0.38, 0.4])
        aliases = (np.arange(1, rate / new)[:, None] + offsets).ravel() * new
        aliases = aliases[aliases <= rate / 2][:200]
        if len(aliases):
            left = np.abs(downsampled_tones(aliases, rate, new)[30:-30]).max()
            assert left < 1e-4, (rate, new, left)


def true_time():
    rate, seconds = 2500.005, 1000
    got = filtered("downsample 1000", tones([100], rate, int(rate * seconds)), rate, block=50000)
    assert len(got) == 1000 * seconds
    assert_close(got[-2000:-30], tones([100], 1000, len(got))[-2000:-30], 1e-3)


def lengths():
    for rows in 1, 29, 30, 31, 3000:
        samples = np.full((rows, 2), 7, "int16")
        got = filtered("downsample 1000", samples, 30000)
        np.testing.assert_array_equal(got, np.full((-(-rows // 30), 2), 7))


def types():
    samples = noise(3000, 11, "int16")
    for command in "downsample 300", "bandpass --low 5", "reref":
        expected = filtered(command, samples.astype(float), 1000)
        for dtype in DTYPES:
            assert_close(filtered(command, samples.astype(dtype), 1000), expected, 1e-5)


def large_offset(command):
    samples = noise(4000, 3, "int32") // 20
    plain = filtered(command, samples, 1000)
    raised = filtered(command, samples + 8_000_000, 1000)
    assert_close(raised - raised.mean(0), plain - plain.mean(0), 1e-6)


def bad_samples(command, spread):
    """A bad sample blanks only its own channel, and no more than `spread` outputs of it."""
    samples = noise(20000, 5)
    clean = filtered(command, samples, 1000)
    samples[0, 0], samples[3000, 1], samples[3000, 2] = np.nan, np.inf, -1e300
    got = filtered(command, samples, 1000)
    blanks = (~np.isfinite(got)).sum(0)
    assert (blanks[:3] >= 1).all() and (blanks <= int(spread)).all(), blanks
    np.testing.assert_array_equal(got[:, 3:], clean[:, 3:])
    assert_close(got[len(got) // 2:], clean[len(got) // 2:], 1e-4)


def steady_sosfilt(sos, samples):
    state = signal.sosfilt_zi(sos)[:, :, None] * samples[0]
    return signal.sosfilt(sos, samples, axis=0, zi=state)[0]


def butterworth_cases():
    for order in 1, 2, 3, 4, 7:
        for options, edges, kind in (("--low 1", 1, "high"), ("--high 250", 250, "low"),
                                     ("--low 8 --high 13", [8, 13], "band"),
                                     ("--low 1 --high 450", [1, 450], "band")):
            sos = signal.butter(order, edges, kind, fs=1000, output="sos")
            yield f"bandpass {options} --order {order}", sos


def notch_cases():
    for options, centres, half in (("50", [50], 1), ("60 --width 5", [60], 2.5),
                                   ("50 --harmonics", range(50, 500, 50), 1),
                                   ("60 --up-to 180", [60, 120, 180], 1)):
        stops = [signal.butter(2, [f - half, f + half], "stop", fs=1000, output="sos")
                 for f in centres]
        yield f"notch {options}", np.vstack(stops)


CASES = {"bandpass": butterworth_cases, "notch": notch_cases}


def causal(program):
    samples = noise(5000, 5, offset=3000)
    for command, sos in CASES[program]():
        assert_close(filtered(command, samples, 1000), steady_sosfilt(sos, samples), 1e-7)


def zero_phase(program):
    samples = noise(50000, 2, offset=3000)
    for command, sos in CASES[program]():
        got = filtered(f"{command} --zero-phase", samples, 1000)
        expected = signal.sosfiltfilt(sos, samples, axis=0)
        assert_close(got[12000:-12000], expected[12000:-12000], 1e-5)


def flat():
    samples = np.full((3000, 3), -1234, "int16")
    for phase in "", "--zero-phase":
        assert not filtered(f"bandpass --low 1 {phase}", samples, 1000).any()
        np.testing.assert_array_equal(filtered(f"notch 50 {phase}", samples, 1000), samples)


def auxiliary(command):
    samples = noise(3000, 6, "int32", offset=2 ** 30)
    got = filtered(command, samples, 1000, auxiliary=(1, 5))
    assert (got == samples).all(0).tolist() == [False, True, False, False, False, True]


def mains_peak(path):
    def peak(commands):
        values = run(f"acquire '{path}' --rate 256 --channels TP9 {commands}")["signal"].values
        frequencies, power = signal.welch(values[:, 0], 256, nperseg=1024)
        distance = np.abs(frequencies - 50)
        around = np.median(power[(distance > 2) & (distance < 6)])
        return 10 * np.log10(power[distance < 0.3].max() / around)
    before, after = peak(""), peak("| notch 50")
    assert before > 40 and after < 0, (before, after)


def references():
    for channels in 2, 3, 8, 13, 33, 96:
        samples = noise(1001, channels + 1)
        neural = samples[:, :-1]
        for options, reference in (("", neural.mean(1)),
                                   ("--method median", np.median(neural, 1)),
                                   ("--method median --exclude ch1", np.median(neural[:, 1:], 1)),
                                   ("--reference ch1,ch2", neural[:, :2].mean(1)),
                                   (f"--reference ch{channels + 1}", samples[:, -1])):
            got = filtered(f"reref {options}", samples, 1000, auxiliary=(channels,))
            assert_close(got[:, :-1], neural - reference[:, None], 1e-12)


def bad_reference():
    samples = noise(10, 4)
    samples[3, 1], samples[7, 1] = np.nan, np.inf
    for method in "average", "median":
        bad = ~np.isfinite(filtered(f"reref --method {method}", samples, 1000))
        assert np.flatnonzero(bad.any(1)).tolist() == [3, 7] and bad[[3, 7]].all()
        bad = ~np.isfinite(filtered(f"reref --method {method} --exclude ch2", samples, 1000))
        assert bad.sum(0).tolist() == [0, 2, 0, 0]


def lone_reference():
    got = run("reref --reference ch2", recording(noise(10, 3), 1000))["signal"]
    assert [channel["auxiliary"] for channel in got.channels] == [False, True, False]


def few_channels():
    """A few channels take another path than many, to the same result."""
    samples = noise(20000, 9, offset=500)
    commands = [f"downsample {rate}" for rate in (999, 500, 250.3, 100, 33.3)]
    for command in commands + ["bandpass --low 0.1 --high 30", "notch 50 --harmonics --zero-phase"]:
        many = filtered(command, samples, 1000)
        for count in 1, 3:
            few = filtered(command, samples[:, :count].copy(), 1000)
            assert_close(few, many[:, :count], 1e-5)


def hum(frequency, rows, rate):
    return 100 * tones([frequency], rate, rows)


def finds_mains():
    for rate in 1000, 256:
        rows = 5 * rate
        for extra, options in ((hum(50.1, rows, rate), "notch 50"),
                               (hum(59.9, rows, rate), "notch 60"),
                               (hum(50, rows, rate) + hum(60, rows, rate), "notch 50 | notch 60"),
                               (0, "notch 50 | notch 60")):
            samples = noise(rows, 4, offset=1e4) + extra * np.array([1, 0.5, 0, 2])
            expected = filtered(options, samples, rate)
            assert_close(filtered("notch auto", samples, rate), expected, 1e-7)
    slow = noise(500, 2)
    assert_close(filtered("notch auto", slow, 100), slow, 1e-12)


def mains_of_each_recording():
    parts = [noise(3000, 2) + hum(frequency, 3000, 1000) for frequency in (50, 60)]
    data = Writer().stretch(parts[0], 1000).stretch(parts[1], 1000, clock=2).close()
    stretches = run("notch auto", data)["signal"].stretches
    for stretch, part, frequency in zip(stretches, parts, (50, 60)):
        np.testing.assert_array_equal(stretch.values, filtered(f"notch {frequency}", part, 1000))


def photometry(rows, seed):
    """Two fibres, and last a control, which all share bleaching and movement."""
    shared = 1000 * np.exp(-np.arange(rows) / rows)[:, None] + noise(rows, 1, seed=seed) / 5
    return shared * [0.5 + seed, 2, 1] + [300, -100, 0] + noise(rows, 3, seed=seed + 5) / 50


def fitted(samples, rows=slice(None)):
    slopes, intercepts = np.polyfit(samples[rows, 2], samples[rows, :2], 1)
    return slopes, samples[:, 2:] * slopes + intercepts


def fitted_reference():
    parts = [photometry(3000, 0), photometry(2000, 1)]
    writer = Writer().stretch(parts[0][:1000], 100).stretch(parts[0][1000:], 100, origin=20)
    data = writer.stretch(parts[1], 100, clock=2).close()
    slopes, fits = map(np.concatenate, zip(*map(fitted, parts)))
    samples = np.concatenate(parts)
    got = run("reref --fit --reference ch3", data)
    assert [(s.clock, s.origin) for s in got["signal"].stretches] == [(1, 0), (1, 20), (2, 0)]
    assert [channel["auxiliary"] for channel in got["signal"].channels] == [False, False, True]
    assert_close(got["signal"].values, np.c_[samples[:, :2] - fits, samples[:, 2]], 1e-10)
    np.testing.assert_allclose(got["reference_fits"]["slope"], slopes, 1e-10)
    got = run("reref --dff --reference ch3", data)["signal"]
    assert [channel["unit"] for channel in got.channels] == ["%", "%", "uV"]
    assert_close(got.values[:, :2], 100 * (samples[:, :2] - fits) / fits, 1e-8)


def fitted_rows():
    samples = photometry(3000, 0)
    got = filtered("reref --fit-first 7 --reference ch3", samples, 100, block=333)
    assert_close(got[:, :2], samples[:, :2] - fitted(samples, slice(700))[1], 1e-8)
    samples[1000:1500, 2] = samples[999, 2]
    samples[2000, 2] = np.nan
    got = run("reref --fit --reference ch3", recording(samples, 100))["reference_fits"]
    sound = np.r_[:1000, 1500:2000, 2001:3000]
    np.testing.assert_allclose(got["slope"], fitted(samples, sound)[0], 1e-10)


def bipolar():
    samples = noise(100, 5, "int16")
    data = recording(samples, 1000, auxiliary=[1])
    x = samples.T.astype(float)
    for options, expected in (
            ("--bipolar", {"ch1-ch3": x[0] - x[2], "ch3-ch4": x[2] - x[3], "ch4-ch5": x[3] - x[4],
                           "ch2": x[1]}),
            ("--bipolar --bad ch3,ch5", {"ch1-ch4": x[0] - x[3], "ch2": x[1], "ch3": x[2],
                                         "ch5": x[4]}),
            ("--pairs ch5:ch1,ch1:ch2", {"ch5-ch1": x[4] - x[0], "ch1-ch2": x[0] - x[1],
                                         "ch2": x[1]})):
        got = run(f"reref {options}", data)["signal"]
        assert got.names == list(expected)
        assert [c["auxiliary"] for c in got.channels] == ["-" not in name for name in expected]
        np.testing.assert_array_equal(got.values.T, list(expected.values()))


def blocks(command, rate):
    assert_ignores_blocks(command, float(rate))


def gaps(command):
    assert_restarts_at_gaps(command, 1000)


main(globals())
