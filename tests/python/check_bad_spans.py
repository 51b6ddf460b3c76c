"""Checks that held, invalid and unsettled signal is marked, and is never measured."""
import numpy as np

from peck_stream import Writer, frames, output, run
from signal_common import main, noise, numbers, recording

FRONT_END = "downsample 1000 | bandpass --low 1 | notch 50"


def reasons(command, data):
    """For each reason, which samples of the output have it: rows x channels."""
    found = [frame for frame in frames(output(command, data)) if frame.get("stream") == "signal"]
    width = len(found[0]["channels"])
    size = width * np.dtype(found[0]["dtype"]).itemsize
    marks = {reason: [] for reason in ("held", "unsettled", "invalid")}
    for block in (frame for frame in found if frame["type"] == "samples"):
        for reason, masks in marks.items():
            masks.append(np.zeros((len(block["data"]) // size, width), bool))
        for span in block.get("bad", []):
            first = span["start"] - block["start"]
            assert 0 <= first and first + span["count"] <= len(marks["held"][-1]), span
            channel = span.get("channel", slice(None))
            marks[span["reason"]][-1][first:first + span["count"], channel] = True
    return {reason: np.concatenate(masks) for reason, masks in marks.items()}


def rows_of(mask):
    """The first and the end of each run."""
    return np.flatnonzero(np.diff(np.r_[0, mask, 0])).reshape(-1, 2).tolist()


def finds_held_values():
    samples = noise(6000, 5, "int16")
    samples[1000:1010, 0] = samples[2000:2009, 0] = 32767
    samples[5900:, 1] = 0
    samples[:, 2] = np.random.default_rng(1).normal(0, 0.35, 6000).round()  # rests by chance
    samples[:, 2][::40] = 1
    samples[:, 3] = samples[:, 2]
    samples[3000:3012, 3], samples[4000:4100, 3] = 500, 2
    samples[:, 4] = 0
    for block in 1, 7, 64, 6000:
        held = reasons("downsample 1000", recording(samples, 1000, block=block, auxiliary=[4]))
        got = [rows_of(mask) for mask in held["held"].T]
        assert got == [[[1001, 1010]], [[5901, 6000]], [], [[3001, 3012], [4001, 4100]], []], got


def ignores_blocks():
    for channels in 2, 9:
        samples = noise(30000, channels, "float32")
        samples[7000:7100, 0], samples[17001:17060, 1], samples[24000, 1] = 900, 0, np.nan
        for command in ("downsample 250 | notch auto | reref --bipolar",
                        "downsample 243.3 | bandpass --low 9 --zero-phase | reref",
                        "downsample 2000 | quality --every 1 --set-aside 2>/dev/null",
                        "reref --fit --reference ch2"):
            first, *others = (reasons(command, recording(samples, 3000, block=block))
                              for block in (30000, 3, 1001))
            assert first["held"].any(), command
            for other in others:
                assert all((first[key] == other[key]).all() for key in first), command


def covers_what_changed():
    """Wherever a rail moves the output by more than a trace, the output is marked."""
    clean = noise(60000, 3, "int16")
    railed = clean.copy()
    railed[30000:30900, 1] = 32767
    for command, untouched in (("downsample 100", [0, 2]), ("downsample 777", [0, 2]),
                               ("bandpass --low 1", [0, 2]), ("notch 60 --zero-phase", [0, 2]),
                               ("reref --reference ch3", [0, 2]), ("reref", []),
                               ("reref --pairs ch1:ch3,ch3:ch2", [0]),
                               (f"{FRONT_END} | reref --method median", [])):
        before, after = (run(command, recording(x, 3000))["signal"].values
                         for x in (clean, railed))
        marks = reasons(command, recording(railed, 3000))
        marked = marks["held"] | marks["unsettled"]
        marked[:-1] |= marked[1:]  # a span starts at the first repeat
        assert np.abs(after - before)[~marked].max() < 0.1 * before.std(), command
        assert not marks["held"][:, untouched].any() and marked.mean() < 0.4, command


def auxiliary_reference():
    samples = noise(3000, 3)
    samples[1000:1100, 2] = 900
    data = recording(samples, 1000, auxiliary=[2])
    for options, expected in (("", []), ("--reference ch3", [[1001, 1100]]),
                              ("--pairs ch1:ch3", [[1001, 1100]])):
        assert rows_of(reasons(f"reref {options}", data)["held"][:, 0]) == expected, options


def saved_streams():
    samples = noise(9000, 3)
    samples[5000:5100, 2] = 900
    output("notch 50 -o day.peck", recording(samples, 1000))
    marks = reasons("acquire day.peck --channels ch3,ch1 --from 1", b"")
    assert [rows_of(mask) for mask in marks["held"].T] == [[[4001, 4100]], []]
    assert [len(rows_of(mask)) for mask in marks["unsettled"].T] == [2, 1]
    marks = reasons("acquire --concat day.peck day.peck", b"")
    assert rows_of(marks["held"][:, 2]) == [[5001, 5100], [14001, 14100]]


def settling_times():
    data = Writer().stretch(noise(9000, 1), 1000).stretch(noise(9000, 1), 1000, origin=20).close()
    # A pole that decays at `rate` a second takes log(1 / share) / rate to reach that share.
    high_pass = 1000 * np.log(100) / (2 * np.pi * np.sin(np.pi / 8))
    notch = 1000 * np.log(1000) / (2 * np.pi * np.sin(np.pi / 4))
    for command, expected in (
            ("bandpass --low 1", [[0, high_pass], [9000, 9000 + high_pass]]),
            ("notch 50", [[0, notch], [9000, 9000 + notch]]),
            ("notch 50 --zero-phase",
             [[0, notch], [9000 - notch, 9000 + notch], [18000 - notch, 18000]])):
        got = rows_of(reasons(command, data)["unsettled"][:, 0])
        np.testing.assert_allclose(got, expected, atol=30)


def session(samples, rate, times, **options):
    return Writer().rows({"onset": times}).stretch(samples, rate, **options).close()


def trials_around_a_rail():
    rate, times = 3000, np.arange(6.0, 80, 4)
    clean = noise(84 * rate, 4, "int16", offset=3000)
    broken = clean.copy()
    broken[int(22.1 * rate):int(22.4 * rate), 2] = 32767
    broken[int(49.9 * rate):int(54.2 * rate)] = 0
    for front, settles in ("cat", False), (FRONT_END, True), (f"{FRONT_END} | reref", True):
        command = f"{front} | bandpower --at onset --window 0,0.5 2>/dev/null"
        before, after = (run(command, session(x, rate, times))["trials"] for x in (clean, broken))
        expected = {22: "held", 50: "held", 54: "held"}
        expected.update({26: "unsettled", 58: "unsettled"} if settles else {})
        assert after["bandpower_status"] == [expected.get(t, "ok") for t in times], front
        ok = ~np.isin(times, list(expected))
        for band in "theta_power", "gamma_power":
            np.testing.assert_allclose(numbers(after, band)[ok], numbers(before, band)[ok], 1e-3)
            assert np.isnan(numbers(after, band)[np.isin(times, [22, 50, 54])]).all()


def invalid_times():
    writer = Writer().rows({"onset": [5.0, 10.0, 20.0]}).stretch(noise(9000, 2), 1000)
    writer.put("samples", "signal", clock=1, origin=0.0, start=9000, data=noise(16000, 2).tobytes(),
               bad=[{"start": 10000, "count": 1000, "reason": "invalid"}])
    command = "downsample 500 | notch 50 | reref | bandpower --at onset --window 0,0.5 2>/dev/null"
    assert run(command, writer.close())["trials"]["bandpower_status"] == ["ok", "invalid", "ok"]


def unsettled_notch():
    hum = 100 * np.sin(2 * np.pi * 50 * np.arange(5000) / 1000)[:, None]
    command = "notch 50 | bandpower --every 0.25 --method welch --band gamma=31,80 2>/dev/null"
    table = run(command, recording(noise(5000, 1) / 100 + hum, 1000))["power"]
    assert table["bandpower_status"][:8] == ["unsettled"] * 7 + ["ok"]
    # Noise with an SD of 1 has a density of 1 / 500.
    assert np.isnan(numbers(table, "gamma_power")[:7]).all()
    assert numbers(table, "gamma_power")[7:].max() < 2.5 / 500


def export_is_as_stored():
    samples = noise(3000, 2, "int16")
    samples[1000:2000] = 32767
    got = run("downsample 1000 | quality --keep-signal", recording(samples, 1000))["signal"]
    np.testing.assert_array_equal(got.values, samples)
    text = output("downsample 1000 | plot-export", recording(samples, 1000)).decode()
    assert text.count(",32767,32767\n") == 1000


def does_not_wait():
    """A live stage has written every row that it was given, unless the last ones repeat."""
    samples = noise(1000, 3)
    for repeats in 0, 4:
        samples[-1 - repeats:, 1] = 0
        data = bytes(Writer(live=True).stretch(samples, 1000, block=10).data)
        written = frames(output("notch 50 2>/dev/null || true", data))
        rows = sum(len(frame["data"]) for frame in written if frame["type"] == "samples") // 24
        assert rows == 1000 - repeats


main(globals())
