"""Checks a photometry analysis of Thomas Akam's recording against SciPy."""
from pathlib import Path

import numpy as np
from scipy import signal

from peck_stream import blocks, output, read
from signal_common import main

RATE = 130


def load(folder):
    """The file, its two channels in microvolts, and the times of the cues."""
    path, = Path(folder).glob("m53*.ppd")
    data = path.read_bytes()
    words = np.frombuffer(data, "<u2", offset=2 + int.from_bytes(data[:2], "little"))
    return path, (words.reshape(-1, 2) >> 1) * 101.22, np.load(f"{folder}/reward_cue_times.npy")


def zero_phase(values, edges, kind):
    return signal.sosfiltfilt(signal.butter(2, edges, kind, fs=RATE, output="sos"), values, axis=0)


def mean_response(values, cues):
    """From a second before the cues, less that second's mean."""
    cut = values[np.round(cues * RATE).astype(int)[:, None] + np.arange(-RATE, 3 * RATE)]
    return (cut - cut[:, :RATE].mean(1, keepdims=True)).mean(0)


def response(folder):
    path, samples, cues = load(folder)
    np.savetxt("cues.csv", cues, header="cue", comments="")
    data = output(f"acquire '{path}' cues.csv | "
                  "bandpass --low 0.01 --high 10 --order 2 --zero-phase | "
                  "reref --fit --reference analog_2 | "
                  "epoch --at cue --window -1,3 --baseline-window -1,0")
    slope, = read(data)["reference_fits"]["slope"]
    epochs = blocks(data)
    got = np.nanmean(epochs["amplitude"], 0).ravel()
    # The slope moves by 0.002 with the way in which a filter treats the two ends.
    assert abs(slope - 0.139) < 0.003, slope
    # That of all 137 cues is 40.2 mV, with an SEM of 1.5. Two of them are left out here.
    assert abs(got.max() / 1000 - 40.2) < 0.4, got.max()
    assert abs(epochs.axes["lag"][got.argmax()] - 0.91) < 0.015

    measured = np.isfinite(epochs["amplitude"]).all((1, 2))
    assert np.flatnonzero(~measured).tolist() == [0, 1]  # the filter has not settled
    sensor, control = zero_phase(samples, [0.01, 10], "band").T
    expected = mean_response(sensor - np.polyfit(control, sensor, 1)[0] * control, cues[measured])
    np.testing.assert_allclose(got, expected, atol=1e-3 * expected.max())


def example(folder):
    _, samples, cues = load(folder)
    sensor, control = zero_phase(samples, 10, "low").T
    fitted = np.polyval(np.polyfit(control, sensor, 1), control)
    expected = mean_response(zero_phase(100 * (sensor / fitted - 1), 0.01, "high"), cues[2:])
    got = np.genfromtxt("response.csv", delimiter=",", names=True)
    assert abs(got["amplitude_mean"].max() / expected.max() - 1) < 0.01
    assert abs(got["lag"][got["amplitude_mean"].argmax()] - 0.9) < 0.05


main(globals())
