"""Checks coupling against SciPy, MNE and the measures' definitions."""
import numpy as np

from epoch_common import session
from peck_stream import Writer, blocks, output, run
from signal_common import assert_ignores_blocks, complaint, main, noise, recording

ALL = "coupling --measure coherence,plv,wpli"
PAIRS = [(0, 1), (0, 2), (1, 2)]


def coupled(command, data):
    return blocks(output(command, data), "coupling")


def mixture(rows, seed=0):
    """Three channels, of which the second follows the first by three samples."""
    samples = noise(rows, 3, seed=seed)
    samples[3:, 1] += samples[:-3, 0]
    return samples


def definitions(cross, power_a, power_b):
    """From cross-spectra and powers whose first axis is what they are summed over."""
    lag, count = cross.imag, len(cross)
    squares = (lag ** 2).sum(0)
    plv = abs((cross / abs(cross)).mean(0))
    return {"coherence": abs(cross.sum(0)) ** 2 / (power_a.sum(0) * power_b.sum(0)), "plv": plv,
            "wpli": (lag.sum(0) ** 2 - squares) / (abs(lag).sum(0) ** 2 - squares),
            "ppc": (count * plv ** 2 - 1) / (count - 1), "phase_difference": np.angle(cross.sum(0))}


def of_pairs(spectra):
    """Each measure by pair, from spectra that are samples x looks x channels x the rest."""
    power = (abs(spectra) ** 2).sum(1)
    each = [definitions((spectra[:, :, a] * spectra[:, :, b].conj()).sum(1),
                        power[:, a], power[:, b]) for a, b in PAIRS]
    return {name: np.array([measures[name] for measures in each]) for name in each[0]}


def wavelets(samples, rate, frequencies):
    """Time x channels x frequencies."""
    from mne.time_frequency import tfr_array_morlet
    return np.moveaxis(tfr_array_morlet(samples.T[None], rate, frequencies, 7)[0], 2, 0)


def whole_signal():
    from scipy import signal
    samples = mixture(20000)
    got = coupled("coupling --method welch --resolution 2 --spectrum 2,100",
                  recording(samples, 500))
    assert list(got.axes["pair"]) == ["ch1:ch2", "ch1:ch3", "ch2:ch3"] and got["n"][0, 0, 0] == 159
    for pair, (a, b) in enumerate(PAIRS):
        expected = signal.coherence(samples[:, a], samples[:, b], 500, nperseg=250)[1]
        np.testing.assert_allclose(got["coherence"][0, pair], expected[1:51], atol=1e-5)
    delay = got["phase_difference"][0, 0] / (2 * np.pi * np.array(got.axes["frequency"])) * 500
    assert abs(delay[10:35].mean() - 3) < 0.1
    tiny = coupled(f"{ALL} --method welch", recording(samples * 1e-15, 500))
    usual = coupled(f"{ALL} --method welch", recording(samples, 500))
    np.testing.assert_allclose(tiny["plv"], usual["plv"], atol=1e-4)


def across_trials():
    from scipy import signal
    samples, times = mixture(42 * 200), np.arange(1, 41)
    data = session(samples, 200, {"t": times})
    trials = samples[200:-200].reshape(40, 200, 3).transpose(0, 2, 1)
    tapers, shares = signal.windows.dpss(200, 4, 7, sym=False, return_ratios=True)
    for method, windows in (("welch", signal.get_window("hann", 200)[None]),
                            ("multitaper", tapers * np.sqrt(shares)[:, None])):
        tapered = (trials - trials.mean(2, keepdims=True))[:, None] * windows[:, None]
        got = coupled(f"{ALL} --at t --window 0,1 --method {method} --spectrum 5,40", data)
        for name, expected in of_pairs(np.fft.rfft(tapered)[..., 5:41]).items():
            np.testing.assert_allclose(got[name][0], expected, atol=1e-4, err_msg=name)


def with_lags():
    samples, times = mixture(44 * 200), np.arange(2, 42)
    samples[:, 2] += 50 * np.cos(2 * np.pi * 20 * np.arange(len(samples)) / 200 + 1)
    data = session(samples, 200, {"t": times})
    rows = times[:, None] * 200 + np.arange(-4, 20)
    spectra = wavelets(samples, 200, [10, 20, 30])[rows].transpose(0, 2, 1, 3)
    steps = "--at t --window -0.02,0.1 --every 0.005 --spectrum 10,30 --resolution 10"
    got = coupled(f"{ALL} {steps}", data)
    for name, expected in of_pairs(spectra[:, None]).items():
        np.testing.assert_allclose(got[name][0], expected.swapaxes(0, 1), atol=2e-3, err_msg=name)
    got = coupled(f"coupling --measure itc {steps}", data)
    resultant = (spectra / abs(spectra)).mean(0)
    np.testing.assert_allclose(got["itc"][0] * np.exp(1j * got["mean_phase"][0]),
                               resultant.swapaxes(0, 1), atol=1e-3)
    assert abs(got["mean_phase"][0, 4, 2, 1] - 1) < 0.2
    whole = coupled("coupling --measure itc --at t --window -0.02,0.1 --band x=20,20", data)
    np.testing.assert_allclose(whole["itc"][0, :, 0], abs(resultant[:, 4::8, 1]).mean(1), atol=1e-3)


def within_windows():
    samples = mixture(6000)
    spectra = wavelets(samples, 200, np.arange(20, 24))
    got = coupled(f"{ALL} --every 0.5 --window 0,4 --band x=20,23", recording(samples, 200))
    assert got["coupling_status"][:3, 0, 0].tolist() == ["edge", "ok", "ok"]
    columns = run(f"{ALL} --at t --window 0,4 --per-trial --pairs ch1:ch2 --band x=20,23",
                  session(samples, 200, {"t": [10, 99]}))["trials"]
    assert columns["coupling_status"] == ["ok", "outside_recording"]
    expected = of_pairs(spectra[2000:2800, None])
    for name in "coherence", "plv", "wpli":
        np.testing.assert_allclose(got[name][20, :, 0], expected[name].mean(1), atol=0.03)
        np.testing.assert_allclose(columns[f"x_{name}"][0], got[name][20, 0, 0], atol=1e-4)


def live():
    for measure in "coherence,wpli --method welch --resolution 4", "pac --phase 8,12":
        assert_ignores_blocks(
            f"coupling --every 0.3 --window 0,1 --pairs ch1:ch2 --measure {measure}", 200, 1000)
    samples, command = mixture(3000), f"{ALL} --every 0.25 --window -1,0"
    streamed = Writer(live=True).stretch(samples, 200, block=3).close()
    assert run(command, streamed) == run(command, recording(samples, 200))


def groups():
    data = recording(noise(4000, 4), 200)
    each = coupled("coupling", data)["coherence"][0]
    got = coupled("coupling --group a=ch1,ch2 --group b=ch3,ch4 --pairs a:b,a:a,ch4:a", data)
    expected = [each[1:5].mean(0), each[0], each[[2, 4]].mean(0)]
    np.testing.assert_allclose(got["coherence"][0], expected, 1e-4)


def reasons():
    samples = mixture(20000)
    samples[4000:4100, 2] = 5
    table = {"t": np.arange(2, 40, 2), "kind": ["a"] * 15 + ["b"] * 4}
    data = session(samples, 200, table)
    got = coupled("coupling --at t --window 0,1 --method welch --by kind", data)
    assert got["n"][:, 0, 0].tolist() == [14, 4]
    assert got["coupling_status"][:, 0, 0].tolist() == ["ok", "too_few_trials"]
    assert np.isnan(got["coherence"][1]).all() and not np.isnan(got["coherence"][0]).any()
    own = coupled("coupling --at t --window 0,1 --per-trial --band x=20,30", data)
    assert own["coupling_status"][9, :, 0].tolist() == ["ok", "held", "held"]
    samples[:, 2] = 5
    assert "held value in ch3" in complaint("coupling", recording(samples, 200))[1]


def unequal_groups():
    """Noise has the same mean in 200 trials as in 20, unless the sizes are left unmatched."""
    table = {"t": np.arange(1, 221), "rewarded": np.arange(220) % 11 > 0}
    table["rewarded"] = table["rewarded"].astype(int)
    data = session(noise(223 * 200, 24, "float32"), 200, table)
    for measure, options in (("coherence", "--method welch --spectrum 4,40"),
                             ("plv", "--method multitaper"), ("itc", "--spectrum 20,60"),
                             ("pac", "--phase 8,20,4 --amplitude 50,70,10 --surrogates 0")):
        command = f"coupling --at t --window 0,1 --by rewarded --measure {measure} {options}"
        few, many = coupled(f"PECK_MEMORY_MB=1 {command}", data)[measure].mean(axis=(1, 2)).reshape(
            2, -1).mean(1)
        assert abs(many / few - 1) < 0.1, (measure, few, many)
        assert coupled(f"{command} --unmatched", data)[measure][1].mean() < few / 2


def modulated(seconds, depth, seed=0, rate=500):
    """A wandering 8 Hz rhythm, with 80 Hz at its strongest a quarter of a cycle after its peak."""
    random = np.random.default_rng(seed)
    count = seconds * rate
    slow = np.cumsum(2 * np.pi * 8 / rate + random.normal(0, 0.02, count))
    fast = (1 + depth * np.sin(slow)) * np.cos(2 * np.pi * 80 * np.arange(count) / rate)
    return (5 * np.cos(slow) + fast + random.normal(0, 0.05, count))[:, None]


def tort_index():
    """The amplitude is known, and so is its mean in each bin."""
    edges = np.linspace(-np.pi, np.pi, 19)
    shares = (1 - 0.5 * np.diff(np.cos(edges)) / np.diff(edges)) / 18
    expected = (shares * np.log(18 * shares)).sum() / np.log(18)
    samples, command = modulated(60, 0.5), "coupling --measure pac --phase 5,11 --amplitude 50,110"
    got = coupled(command, recording(samples, 500))
    np.testing.assert_allclose(got["pac"], expected, 0.03)
    np.testing.assert_allclose(got["preferred_phase"], np.pi / 2, 0.02)
    np.testing.assert_allclose(got["p_corrected"], 1 / 201)
    columns = run(f"{command} --at t --window 0,3 --per-trial --pairs ch1:ch1",
                  session(samples, 500, {"t": [5, 20]}))["trials"]
    np.testing.assert_allclose(columns["pac"], expected, 0.05)


def comodulogram():
    samples = np.c_[modulated(60, 0.3), modulated(60, 0, 1)] + noise(30000, 2) / 100
    got = coupled("coupling --measure pac --phase 4,16,4 --amplitude 40,160,40",
                  recording(samples, 500))
    assert list(got.axes["phase_frequency"]) == [4, 8, 12, 16]
    assert np.unravel_index(got["pac"].argmax(), got["pac"].shape) == (0, 0, 1, 1)
    assert got["p_corrected"][0, 0, 1, 1] < 0.01 and (got["p_corrected"][0, 1] > 0.05).all()


def error_rate():
    """Each group of trials is a run of its own, on independent noise."""
    table = {"t": np.arange(2, 2002), "run": np.arange(2000) // 10}
    got = coupled("coupling --measure pac --at t --window 0,1 --by run --phase 6,10,4 "
                  "--amplitude 40,60,20 --surrogates 99",
                  session(noise(2005 * 200, 1, "float32"), 200, table))
    assert (got["p_corrected"].min((1, 2, 3)) <= 0.0501).mean() <= 0.08
    assert 0.02 < (got["p"] <= 0.0501).mean() <= 0.08


main(globals())
