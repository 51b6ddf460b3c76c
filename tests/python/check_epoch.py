"""Checks epoch against MNE and NumPy."""
import numpy as np

from epoch_common import means, session
from peck_stream import Writer, blocks, frames, output, run
from signal_common import assert_ignores_blocks, complaint, main, noise

AT = "epoch --at t --window -0.2,0.8"


def epochs(command, data):
    return blocks(output(command, data), "epochs")


def against_mne():
    import mne
    mne.set_log_level("error")
    samples, times = noise(4000, 3, "int16", offset=900), [9.003, 2.5, 5.1234]
    raw = mne.io.RawArray(samples.T.astype(float), mne.create_info(3, 256, "eeg"))
    events = np.c_[np.rint(np.multiply(times, 256)), np.zeros(3), np.ones(3)].astype(int)
    cut = mne.Epochs(raw, events, tmin=-0.2, tmax=0.8 - 1 / 256, baseline=None, preload=True)
    data = session(samples, 256, {"t": times})
    got = epochs(AT, data)
    np.testing.assert_allclose(got.axes["lag"], cut.times)
    np.testing.assert_array_equal(got["amplitude"], cut.get_data())
    for scale, mode in ("none", "mean"), ("z", "zscore"):
        expected = mne.baseline.rescale(cut.get_data(), cut.times, (None, -1 / 256), mode)
        got = epochs(f"{AT} --baseline-window -0.2,0 --scale {scale}", data)
        np.testing.assert_allclose(got["amplitude"], expected, atol=1e-5 * expected.std())


def steps():
    samples, table = noise(9000, 3), {"t": [4.0, 2.2], "b": [1.0, 7.0]}
    data = session(samples, 1000, table)
    got = epochs(f"{AT} --every 0.05 --baseline b --baseline-window 0,0.3 --group x=ch1,ch3", data)
    lags, area = np.arange(-0.175, 0.8, 0.05), samples[:, [0, 2]].mean(1)
    np.testing.assert_allclose(got.axes["lag"], lags)
    expected = [means(area, 1000, t + lags, (-0.025, 0.025)) for t in table["t"]]
    np.testing.assert_allclose(got["amplitude"][:, 0],
                               expected - means(area, 1000, table["b"], (0, 0.3))[:, None],
                               atol=1e-4)
    wide = epochs(f"{AT} --every 0.05 --width 0.2", data)["amplitude"][0]
    np.testing.assert_allclose(wide.T, means(samples.T, 1000, 4 + lags, (-0.1, 0.1)), atol=1e-4)
    np.testing.assert_allclose(epochs("epoch --every 0.5", data)["amplitude"],
                               samples.reshape(18, 500, 3).mean(1), atol=1e-4)
    assert_ignores_blocks("epoch --every 0.013", 500, 1000)


def reasons():
    samples = noise(10000, 2)
    samples[3100, 0], samples[5000:5100, 1] = np.nan, 7
    got = epochs(f"{AT} --baseline-window -1,-0.5 2>/dev/null",
                 session(samples, 1000, {"t": [3, 5, 5.8, 0.7, 9.5, 20, None, 8]}))
    assert got["epoch_status"][:, :, 0].tolist() == [
        ["bad_samples", "ok"], ["ok", "held"], ["ok", "baseline_held"], ["baseline_edge"] * 2,
        ["edge"] * 2, ["outside_recording"] * 2, ["no_time"] * 2, ["ok"] * 2]
    np.testing.assert_array_equal(np.isnan(got["amplitude"]), got["epoch_status"] != "ok")


def any_order():
    """Rows that must wait for an earlier one go through a file."""
    samples, times = noise(60000, 8), np.arange(58, 1, -1.0)
    got = epochs(f"PECK_MEMORY_MB=1 {AT}", session(samples, 1000, {"t": times}))["amplitude"]
    expected = [samples[int(t * 1000) - 200:][:1000].T for t in times]
    np.testing.assert_array_equal(got, np.float32(expected))


def far_future():
    samples, table = noise(9000, 1), {"t": [1, 1e9, 3, 5]}
    live = Writer(live=True).rows(table).stretch(samples, 1000, block=100).close()
    command = f"{AT} --keep-signal 2>/dev/null"
    order = [frame["stream"] for frame in frames(output(command, live))
             if frame["type"] == "samples" or frame["type"] == "rows" and frame["count"]]
    assert order[::-1].index("epochs") > 25, "the last row waited for the end of the signal"
    got = run(command, live)["epochs"]
    assert got == run(command, session(samples, 1000, table))["epochs"]
    assert got["epoch_status"][::1000] == ["ok", "outside_recording", "ok", "ok"]


def spike_train(count=6000):
    random = np.random.default_rng(0)
    return random.integers(0, 100 * 1000, count) / 1000, random.choice([10, 2, 7], count)


def rates():
    """Times are whole milliseconds, so many spikes lie on the edge of a step."""
    times, neurons = spike_train()
    cues = [50.3, 7.001, 20, 99.9, 500, -3]
    data = Writer().rows({"t": cues}).rows({"time": times, "neuron": neurons}, "spikes").close()

    def histogram(edges):
        return np.array([[np.histogram(np.rint((times[neurons == n] - cue) * 1000), edges - 0.5)[0]
                          for n in (2, 7, 10)] for cue in cues[:3]]) / 0.05

    command = f"{AT} --every 0.05 --spikes spikes 2>/dev/null"
    got, expected = epochs(command, data), histogram(np.arange(-200, 801, 50))
    assert list(got.axes["neuron"]) == [2, 7, 10]
    np.testing.assert_allclose(got["rate"][:3], expected, 1e-6)
    assert got["epoch_status"][:, 0, -1].tolist() == ["ok"] * 3 + ["outside_recording"] * 3
    base = histogram(np.arange(-2000, 1, 50))
    z = epochs(f"{command} --baseline-window -2,0 --scale z --neurons 10,2", data)["rate"][:3]
    scores = (expected - base.mean(2, keepdims=True)) / base.std(2, keepdims=True)
    np.testing.assert_allclose(z, scores[:, [2, 0]], atol=1e-5)
    whole = epochs(f"{AT} --spikes spikes 2>/dev/null", data)["rate"][:3]
    np.testing.assert_allclose(whole, expected.mean(2), 1e-6)
    assert "no spike of neuron '3'" in complaint(f"{AT} --spikes spikes --neurons 2,3", data)[1]


def lost_spikes():
    times = np.arange(0, 20, 0.01)
    writer = Writer().rows({"t": [2, 9.5, 15]}).rows({"time": times[:1000]}, "spikes")
    data = writer.put("gap", "spikes", text="lost").rows({"time": times[1100:]}, "spikes").close()
    got = run(f"{AT} --spikes spikes", data)["epochs"]
    assert got["epoch_status"] == ["ok", "gap", "ok"] and got["rate"] == [100, None, 100]
    busy = np.r_[0:8:0.001, 12:20:0.001]
    for count, status in (20, "gap"), (1, "ok"):
        spikes = {"time": busy, "neuron": np.arange(len(busy)) % count}
        paused = Writer().rows({"t": [2, 9.5, 15]}).rows(spikes, "spikes").close()
        got = run(f"{AT} --spikes spikes --neurons 0", paused)["epochs"]
        assert got["epoch_status"] == ["ok", status, "ok"]
    silent = Writer(live=True).rows({"t": [2]}).rows({"time": []}, "spikes").close()
    assert run(f"{AT} --spikes spikes 2>/dev/null", silent)["epochs"]["rate"] == [None]


def live_rates():
    times, neurons = spike_train()
    times, cues = np.sort(times), np.arange(2.5, 95, 5)
    saved = Writer().rows({"t": cues}).rows({"time": times, "neuron": neurons}, "spikes").close()
    writer = Writer(live=True)
    for cue in *cues, 97.5:
        now = (times >= cue - 2.5) & (times < cue + 2.5)
        writer.rows({"time": times[now], "neuron": neurons[now]}, "spikes")
        writer.rows({"t": cues[cues == cue]})
    live, command = writer.close(), f"{AT} --every 0.1 --baseline-window -2,0 --spikes spikes"
    written = output(f"{command} --neurons 2,7,10 --history 5", live)
    np.testing.assert_array_equal(blocks(written, "epochs")["rate"], epochs(command, saved)["rate"])
    assert sum(f["type"] == "rows" and f["stream"] == "epochs" for f in frames(written)) >= 19
    assert "give --neurons" in complaint(command, live)[1]


main(globals())
