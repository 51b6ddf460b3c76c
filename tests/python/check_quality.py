"""Checks quality's statistics against NumPy, and its verdicts on channels with known faults."""
import numpy as np
from scipy import signal

from peck_stream import Writer, run
from signal_common import main, noise, numbers, recording


def brain(rows, channels, seed=0):
    """Red noise of about 30 uV, half of it shared by the channels."""
    sources = signal.lfilter([0.07], [1, -0.95], noise(rows, channels + 1, seed=seed), axis=0)
    return sources[:, 1:] + sources[:, :1]


def faults(samples, rate=1000, options=""):
    table = run(f"quality {options}", recording(samples, rate))["quality"]
    return {name: status for name, status in zip(table["channel"], table["quality_status"])
            if status != "ok"}


def findings():
    samples = noise(10000, 7, offset=1e6)
    samples[:, 1] = 5
    samples[2000:2500, 2] = 1e6
    samples[:, 3] = np.clip(200 * np.cos(2 * np.pi * 3 * np.arange(10000) / 1000 + 1), -100, 100)
    samples[[0, 77], 4] = np.nan, -np.inf
    samples[:, 5] = np.nan
    samples[4950:5050, 6] = 1e6
    data = Writer().stretch(samples[:5000], 1000).stretch(samples[5000:], 1000, origin=9).close()
    table = run("quality", data)["quality"]
    assert table["quality_status"] == ["ok", "flat", "flat", "clipped", "bad_samples",
                                       "bad_samples", "ok"]
    masked = np.ma.masked_invalid(samples)
    for name, expected in (("mean", masked.mean(0)), ("sd", masked.std(0)),
                           ("min", masked.min(0)), ("max", masked.max(0)),
                           ("bad", np.ma.array(masked.mask.mean(0)))):
        np.testing.assert_allclose(numbers(table, name), expected.filled(np.nan), atol=1e-7)
    assert table["flat"][:3] == [0, 1, 0.05] and table["seconds"][0] == 10
    np.testing.assert_allclose(table["clipped"], [0, 0, 0, 2 / 3, 0, 0, 0], atol=0.01)
    np.testing.assert_allclose([table["amplitude"][0], table["noise"][0]], 100, 0.03)


def clipping_tolerance():
    samples = noise(20000, 2)
    for channel, repeats in (0, 19), (1, 21):  # a thousandth is 20
        for first in range(1000, 1000 + 100 * repeats, 100):
            samples[first:first + 2, channel] = 1000
    assert faults(samples) == {"ch2": "clipped"}
    assert faults(samples, options="--tolerance 0.0009") == {"ch1": "clipped", "ch2": "clipped"}
    assert faults(samples, options="--tolerance 0.0011") == {}


def padding():
    samples = noise(10000, 3, offset=1000)
    samples[-700:] = 0
    assert faults(samples) == {}
    assert set(faults(np.roll(samples, 2000, axis=0))) == {"ch1", "ch2", "ch3"}
    samples[-700:, 1:] = noise(700, 2, offset=1000)
    assert set(faults(samples)) == {"ch1"}


def relative_faults():
    for seed, (rate, channels) in enumerate([(1000, 8), (250, 5), (2000, 32), (30000, 6)]):
        sound = brain(8 * rate, channels, seed)
        hiss = noise(8 * rate, channels, seed=seed + 9) / 100
        assert faults(sound, rate) == {}
        samples = sound.copy()
        samples[:, 0] *= 25
        samples[:, 1] = 40 + 0.05 * hiss[:, 1]
        samples[:, 4] = samples[:, 2] + hiss[:, 4] - 300
        assert faults(samples, rate) == {"ch1": "noisy", "ch2": "dead", "ch3": "bridged",
                                         "ch5": "bridged"}, rate
        sound[:, 1] += 100 * hiss[:, 1]
        sound[3 * rate:3 * rate + rate // 5, 3] *= 1000  # one artefact
        assert faults(sound, rate) == {"ch2": "noisy"}, rate
    mostly_dead = brain(5000, 5) * [1, 1, 0.002, 0.002, 0.002]
    assert faults(mostly_dead) == {"ch3": "dead", "ch4": "dead", "ch5": "dead"}
    assert faults(brain(5000, 5) * 1e-6) == {}  # volts that are taken for microvolts


def set_aside():
    samples = brain(30000, 8)
    samples[:, 2] *= 25
    samples[20000:, 5] = 900
    samples[9000:9500] = 0
    data = Writer().stretch(samples[:12000], 1000).stretch(samples[12000:], 1000, origin=50).close()
    for memory in "", "PECK_MEMORY_MB=1":
        got = run(f"{memory} quality --set-aside 2>/dev/null", data)
        assert got["quality"]["set_aside"] == [0, 0, 1, 0, 0, 1, 0, 0]
        assert [c["auxiliary"] for c in got["signal"].channels] == got["quality"]["set_aside"]
        assert [stretch.origin for stretch in got["signal"].stretches] == [0, 50]
        np.testing.assert_array_equal(got["signal"].values, samples)
    power = "bandpower --every 2 --method welch 2>/dev/null"
    chosen = "acquire --channels ch1,ch2,ch4,ch5,ch7,ch8"
    ours, expected = (numbers(run(f"{first} | {power}", data)["power"], "gamma_power")
                      for first in ("quality --set-aside 2>/dev/null", chosen))
    np.testing.assert_allclose(ours, expected, 1e-6)
    assert np.isfinite(ours).sum() >= 13


def every():
    samples = brain(10000, 4)
    samples[:, 0] *= 30
    samples[3000:6000, 1] = 7
    samples[6000:, 3] = samples[6000:, 2]
    got = run("quality --every 3 --set-aside 2>/dev/null", recording(samples, 1000, origin=5))
    table = got["quality"]
    assert table["time"] == np.repeat([8, 11, 14, 15], 4).tolist()
    assert table["set_aside"] == [1, 0, 0, 0] * 4
    assert table["bridged_to"][8:12] == [None, None, "ch4", "ch3"]
    for i, first in enumerate(range(0, 10000, 3000)):
        alone = run("quality", recording(samples[first:first + 3000], 1000))["quality"]
        assert table["quality_status"][4 * i:4 * i + 4] == alone["quality_status"], i
        assert table["sd"][4 * i:4 * i + 4] == alone["sd"]
    np.testing.assert_array_equal(got["signal"].values, samples)


main(globals())
