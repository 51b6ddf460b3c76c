"""Checks of acquire on recordings: `check_acquire.py NAME` runs one in the current folder."""
import csv
import json
import os
import sys
from pathlib import Path

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

import recordings as make
from events_common import attempt, refusal
from peck_stream import frames, output, read, run
from recordings import comment, digital, noise, spike


def stretches(signal):
    return [(s.clock, round(s.origin, 6), len(s.values)) for s in signal.stretches]


def warned(command, words):
    """The streams of a command that succeeds with one warning."""
    done = attempt(command, b"")
    assert done.returncode == 0 and done.stderr.count(b"\n") == 1, done.stderr
    assert words in done.stderr.decode(), done.stderr
    return read(done.stdout)


def nsx_versions():
    samples = noise(3000, 3)
    for major in (2, 3):
        make.nsx("a.ns2", [(1500, samples)], major=major, analog=[2], names=["x.", "x", "eye"])
        make.nev("a.nev", [digital(1800, 65296), spike(1700), comment(1650, b"go\3\xda"),
                           digital(3000, 65, 129), comment(6000, "é✓".encode("utf-16-le"), 1),
                           comment(6001, b"roi", 255), digital(300000, 2)], major)
        for command in ("acquire a.ns2", "acquire -i a.ns2 -o a.peck && acquire <a.peck"):
            streams = run(command)
            signal, events = streams["signal"], streams["events"]
            assert (signal.rate, signal.dtype, signal.names) == (1000, "int16", ["x", "x_2", "eye"])
            assert [c["auxiliary"] for c in signal.channels] == [False, False, True]
            assert stretches(signal) == [(1, 0.05, 3000)]
            assert_allclose(signal.values, samples * [0.25, 0.25, 5e6 / 32767], 1e-12)
            assert events["time"] == [0.055, 0.06, 0.1, 0.2, 10]
            assert events["label"] == ["go", 65296, 65, "é✓", 2]
            assert events["source"] == ["comment", "digital", "serial", "comment", "digital"]
        assert run("acquire a.nev") == {"events": events}
        assert_array_equal(run("cat a.ns2 | acquire")["signal"].values, signal.values)


def nsx_21():
    samples = noise(7, 2)
    make.nsx_21("a.ns2", samples, [5, 130])
    assert_array_equal(warned("acquire a.ns2", "counts")["signal"].values, samples)
    make.nev("a.nev", [], nanovolts={5: 250, 130: 21516})
    signal = run("acquire a.ns2")["signal"]
    assert signal.names == ["chan5", "ainp2"]
    assert_allclose(signal.values, samples * [0.25, 152.592547], 1e-8)


def pauses():
    a, b = noise(1000, 2), noise(500, 2, 1)
    make.nsx("a.ns2", [(0, a), (30002, b), (50000, b[:0]), (90000, a)])
    streams = run("acquire a.ns2")
    assert stretches(streams["signal"]) == [(1, 0, 1500), (1, 3, 1000)]
    assert_array_equal(streams["signal"].values * 4, np.vstack([a, b, a]))


def clock_resets():
    make.nsx("a.ns2", [(0, noise(2000, 1)), (30, noise(4000, 1))])
    make.nev("a.nev", [digital(30000, 1), spike(59000), spike(90), digital(15000, 2)])
    Path("t.csv").write_text("cue_time,response_time\n1,3\n3,0.2\n9,0.2\n")
    streams = run("acquire a.ns2 t.csv")
    assert stretches(streams["signal"]) == [(1, 0, 2000), (2, 0.001, 4000)]
    assert (streams["events"]["label"], streams["events"]["clock_id"]) == ([1, 2], [1, 2])
    assert streams["trials"]["clock_id"] == [None, 2, None]
    assert run("acquire a.ns2 -o a.peck && acquire a.peck t.csv")["trials"] == streams["trials"]
    assert "several clocks" in refusal("acquire - t.csv < <(cat a.peck)", b"")
    Path("own.csv").write_text("cue_time,clock_id\n1,2\n")
    assert run("acquire a.ns2 own.csv")["trials"]["clock_id"] == [2]
    make.nev("a.nev", [digital(30000, 1), digital(90000, 2)])
    assert warned("acquire a.ns2", "1 events have no")["events"]["clock_id"] == [None, 2]


def crashes():
    samples = noise(100, 2)
    for promised, first, lost in ((0, 2, 1), (5000, 2, 1), (0, 1, 4)):
        samples[0, 0] = first  # a packet starts with 1 too
        make.nsx("a.ns2", [(0, samples)], promised=promised)
        os.truncate("a.ns2", os.path.getsize("a.ns2") - lost)
        signal = warned("acquire a.ns2", "holds 99")["signal"]
        assert_array_equal(signal.values * 4, samples[:99])
    make.edf("a.edf", [("C3", np.arange(40))], 4)
    os.truncate("a.edf", os.path.getsize("a.edf") - 3)
    assert len(warned("acquire a.edf", "promises 4")["signal"].values) == 30
    for name in ("a.ns2", "a.edf"):
        os.truncate(name, 300)
        assert name in refusal(f"acquire {name}", b"")


def edf_and_bdf():
    for bdf, limit in ((False, 2**15), (True, 2**23)):
        fast, slow = noise(4 * 50, 11, limit=limit), noise(4 * 5, 1, limit=limit)
        status = np.full(200, 255) + bdf * (np.arange(200) // 2 << 16)
        status[[50, 51, 120]] -= 250
        signals = [("slow", slow), *((f"E{c}..", fast[:, c]) for c in range(11)),
                   ("STATUS", status)]
        make.edf("a.edf", signals, 4, 0.5, bdf, physical=(3, -1), unit="mV", promised=-1)
        streams = run("acquire a.edf")
        assert b"Secret" not in output("acquire a.edf")
        signal = streams["signal"]
        assert (signal.rate, signal.names[0], signal.channels[-1]["auxiliary"]) == (100, "E0", True)
        assert_allclose(signal.values[:, :11], 1000 - 2 * fast, 1e-12, 1e-9)
        assert_allclose(streams["signal_10Hz"].values, 1000 - 2 * slow, 1e-12, 1e-9)
        assert streams["events"]["time"] == [0.5, 0.52, 1.2, 1.21]
        assert streams["events"]["label"] == ([5, 255] if bdf else [1, 0]) * 2  # EDF scales them
        chosen = run("acquire a.edf --channels slow")
        assert (chosen["signal"].rate, chosen["events"]) == (10, streams["events"])


def annotations():
    notes = [b"+0.25\x14\x14\0+7.25\x151.5\x14late\x1412\x14\0", b"+1.25\x14\x14caf\xc3\xa9\x14\0",
             b"+5.25\x14\x14\0+0.75\x14caf\xe9\x14\0"]
    for variant, expected in (("EDF+C", [(1, 0, 30)]), ("EDF+D", [(1, 0, 20), (1, 5, 10)])):
        make.edf("a.edf", [("C3", np.arange(30))], 3, variant=variant, notes=notes)
        streams = run("acquire a.edf")
        assert stretches(streams["signal"]) == expected
        assert streams["events"]["time"] == [0.5, 1, 7, 7]
        assert streams["events"]["label"] == ["caf\ufffd", "café", "late", 12]
        assert streams["events"]["duration"] == [0, 0, 1.5, 1.5]


def agrees_with_mne():
    import mne
    samples = noise(600, 9, limit=2**23)
    make.edf("a.bdf", [(f"E{c}", samples[:, c]) for c in range(9)], 3, bdf=True)
    theirs = mne.io.read_raw_bdf("a.bdf", verbose="error").get_data().T * 1e6
    assert_allclose(run("acquire a.bdf")["signal"].values, theirs, 1e-9, 1e-6)


def blocks_and_marks():
    samples = noise(5000, 40)
    make.nsx("a.ns2", [(0, samples)])
    make.nev("a.nev", [digital(tick, 1) for tick in range(0, 150000, 7001)])
    output("acquire a.ns2 -o a.peck")
    for source in ("a.ns2", "a.peck"):
        for block in (1, 37, 1000):
            data = output(f"acquire {source} --block {block} --channels E9,e2")
            assert_array_equal(read(data)["signal"].values * 4, samples[:, [8, 1]])
            assert max(len(f["data"]) for f in frames(data) if f["type"] == "samples") == 4 * block
    marks, reached = [], 0
    for frame in frames(output("acquire a.ns2 --block 37")):
        if frame["type"] == "samples":
            reached = (frame["start"] + len(frame["data"]) / 80) / 1000
        elif frame["type"] == "mark":
            marks.append(frame["time"])
        elif frame["type"] == "rows":
            times = frame["data"][0]
            first = np.frombuffer(times)[0] if isinstance(times, bytes) else times
            assert first >= max([reached, *marks])
    assert len(marks) == 5 and max(np.diff(marks)) < 1.1
    assert "e1, e2" in refusal("acquire a.ns2 --channels e99", b"")


def raw_samples():
    Path("t.csv").write_text("onset\n1\n")
    for dtype in ("int16", "int32", "float32", "float64"):
        samples = noise(70001, 3).astype(dtype)
        samples.tofile("a.dat")
        options = f"--raw {dtype} --rate 2500.5 --gain 0.5"
        for command in (f"acquire {options} --channel-count 3 a.dat t.csv",
                        f"cat a.dat | acquire {options} --columns a,b,c",
                        f"cat a.dat | acquire {options} --channel-count 3 --block 37"):
            signal = run(command)["signal"]
            assert (signal.rate, signal.dtype) == (2500.5, dtype)
            assert_array_equal(signal.values * 2, samples)
    warned(f"head -c 50 a.dat | acquire {options} --channel-count 3", "2 bytes of a row of 24")


def sessions():
    a, b = noise(2000, 2), noise(4000, 2, 1)
    make.nsx("a.ns2", [(0, a), (0, b)])
    make.nsx("b.ns2", [(0, a)])
    make.nev("b.nev", [digital(3000, 9)])
    Path("a.csv").write_text("Trial,time,x\n7,3,1\n8,1,2\n")
    Path("b.csv").write_text("X,session,time\n3,B,1\n")
    output("acquire a.ns2 a.csv -o a.peck; acquire b.ns2 b.csv -o b.peck")
    for sources in ("a.ns2 a.csv b.ns2 b.csv", "a.peck b.peck", "<(cat a.peck) b.ns2 <(cat b.csv)"):
        streams = run(f"acquire --concat {sources}")
        assert stretches(streams["signal"]) == [(1, 0, 2000), (2, 0, 4000), (3, 0, 2000)]
        assert_array_equal(streams["signal"].values * 4, np.vstack([a, b, a]))
        del streams["trials"]["file"]
        assert streams["trials"] == {
            "session": [1, 1, 2], "trial": [1, 2, 3], "source_trial": [7, 8, None], "x": [1, 2, 3],
            "source_session": [None, None, "B"], "time": [3, 1, 1], "clock_id": [2, None, 3]}
        assert (streams["events"]["session"], streams["events"]["clock_id"]) == ([2], [3])
    stages = frames(output("acquire --concat a.peck b.peck"))[0]["stages"]
    assert [stage["command"].split()[1] for stage in stages] == ["a.ns2", "b.ns2", "--concat"]
    assert "its own trials" in refusal("acquire a.peck b.csv", b"")


def unlike_sessions():
    make.edf("a.edf", [("C3", np.arange(10))], 1)
    make.edf("b.edf", [("c3", np.arange(10))], 1, physical=(0, 2000))
    make.edf("c.edf", [("C3", np.arange(20))], 1)
    values = run("acquire --concat a.edf b.edf")["signal"].values[:, 0]
    assert_allclose(values, np.r_[np.arange(10) / 10, np.arange(10) + 1000], atol=1e-12)
    assert "20 Hz" in refusal("acquire --concat a.edf c.edf", b"")


def named_rigs():
    make.nsx("a.ns2", [(0, noise(3000, 1))])
    make.nsx("b.ns2", [(15000, noise(3000, 2))])
    Path("t.csv").write_text("onset\n1\n")
    data = output("acquire A=a.ns2 B=b.ns2 B=t.csv --block 100")
    assert sorted(read(data)) == ["A.signal", "B.signal", "B.trials"]
    found = frames(data)
    assert found[0]["main"] == "A.signal"
    kinds = [frame["type"] for frame in found]
    assert kinds.index("rows") < kinds.index("end") < kinds.index("samples")
    times = [f["origin"] + f["start"] / 1000 for f in found if f["type"] == "samples"]
    assert len(times) == 60 and times == sorted(times)


def matlab():
    from scipy.io import savemat
    trials = np.array([(1.0, "left"), (np.empty(0), "é")], [("rt", "O"), ("side", "O")])
    for compressed in (False, True):
        savemat("a.mat", {"choice": np.int8([[-1, 1]]), "q": [[1, 2, 3], [4, np.nan, 6]],
                          "info": {"rat": "R1", "won": [True, False]}, "trials": trials,
                          "cue": np.array(["ab", 2.5], "O"), "word": ["no ", "yes"]},
                do_compression=compressed)
        assert run("cat a.mat | acquire")["trials"] == {
            "choice": [-1, 1], "q_1": [1, 4], "q_2": [2, None], "q_3": [3, 6], "rat": ["R1", "R1"],
            "won": [1, 0], "rt": [1, None], "side": ["left", "é"], "cue": ["ab", 2.5],
            "word": ["no", "yes"]}
        assert "cut short" in refusal("head -c -9 a.mat | acquire", b"")
    samples = noise(50000, 2)
    savemat("b.mat", {"lfp": samples.T, "fs": 500, "d": {"c": [1, 2], "r": [0, 1]}})
    assert "lfp, fs, d" in refusal("acquire b.mat --variables x", b"")
    assert_array_equal(run("acquire b.mat --variables lfp,fs --rate 500")["signal"].values, samples)
    assert run("acquire b.mat --variables d.r --columns won")["trials"] == {"won": [0, 1]}
    savemat("c.mat", {"a": [1, 2], "b": [1, 2, 3]})
    assert "a (1x2), b (1x3)" in refusal("acquire c.mat", b"")


def check_public_signal(streams, expected):
    signals = [stream for stream in streams.values() if not isinstance(stream, dict)]
    assert sum(len(signal.names) for signal in signals) == expected["n_channels"]
    name = expected["first_channel"].rstrip(".")
    signal = next(signal for signal in signals if name in signal.names)
    values = signal.values[:, signal.names.index(name)]
    assert signal.rate == expected["fs"] and len(values) == sum(expected["samples"])
    assert_allclose([*values[:5], values.mean(), values.std()],
                    [*expected["first5"], expected["mean"], expected["sd"]], 1e-7, 1e-7)
    if "segment_start_s" in expected:
        assert [s[1:] for s in stretches(signal)] == list(
            zip(expected["segment_start_s"], expected["samples"]))


def check_public_events(events, expected, is_status):
    rows = [row[:2] for row in zip(events["time"], events["label"], events["source"])
            if is_status == (row[2].lower() in ("status", "trigger"))]
    assert len(rows) == expected["count"]
    for (time, label), (their_time, their_label) in zip(rows, expected["first3"]):
        assert_allclose(time, their_time, 1e-8)
        assert their_label.split(":")[-1] == (label if isinstance(label, str) else f"{label:g}")


def public_recordings():
    folder = Path(os.environ["PECK_DATA"]) / "recordings"
    checked = 0
    for expected in json.loads((folder / "expected.json").read_text())["files"]:
        path = folder / expected["path"]
        if path.parent.name not in ("blackrock", "edf", "bdf", "csv"):
            continue
        print(path.name)
        others = expected.get("other_readers", {})
        if expected.get("spec") == "2.1" and "samples" in expected:  # Neo drops the last sample
            expected |= others["byte-level parse"] | {"first_channel": expected["first_channel"]}
        streams = run(f"acquire '{path}'" + (" --rate 256" if path.suffix == ".csv" else ""))
        if expected.get("n_channels"):
            check_public_signal(streams, expected)
        events = streams.get("events", {"time": [], "label": [], "source": []})
        if "events" in expected:
            check_public_events(events, expected["events"], False)
        for other in others.values():
            if "status_low16" in other:
                check_public_events(events, other["status_low16"]["changes"], True)
        checked += 1
    assert checked >= 27


def meaning(text):
    try:
        return None if text.lower() in ("", "na", "n/a", "nan", "#n/a") else float(text)
    except ValueError:
        return text


def public_tables():
    paths = sorted(Path(os.environ["PECK_DATA"]).glob("behaviour/*/*.[ct]sv"))
    assert len(paths) >= 22
    for path in paths:
        with open(path, newline="") as file:
            names, *rows = csv.reader(file, "excel-tab" if path.suffix == ".tsv" else "excel")
        table = run(f"acquire '{path}'")["trials"]
        assert list(table) == names, path
        for name, texts in zip(names, zip(*rows)):
            assert table[name] == [meaning(text.strip()) for text in texts], (path, name)


if __name__ == "__main__":
    globals()[sys.argv[1]]()
