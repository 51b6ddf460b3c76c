"""Recordings that are easily misread: `check_pitfalls.py NAME` runs one in the current folder."""
import json
import os
import sys
from pathlib import Path

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

import recordings
import rig_files as make
from check_acquire import stretches, warned
from check_formats import EPOCH, cut, rows, times
from events_common import attempt, refusal
from peck_stream import Writer, blocks, frames, output, read, run
from recordings import digital, noise
from rig_files import XDF_START, xdf_header, xdf_samples


def neural(signal):
    return [channel["name"] for channel in signal.channels if not channel["auxiliary"]]


def invalid_rows(command):
    """The set of (channel, time in ms) that is marked invalid; the channel is None for all."""
    found = frames(output(command))
    rate = next(frame["rate"] for frame in found if frame["type"] == "signal")
    return {(span.get("channel"), round(1000 * (frame["origin"] + row / rate)))
            for frame in found if frame["type"] == "samples" for span in frame.get("bad", [])
            if span["reason"] == "invalid"
            for row in range(span["start"], span["start"] + span["count"])}


def edit(path, old, new):
    data = Path(path).read_bytes()
    assert old in data
    Path(path).write_bytes(data.replace(old, new))


def v_amp():
    import mne
    samples = noise(50, 4).astype("<f4")
    make.brainvision("a", samples, ["Stimulus,S  1,11,1,0"], channels=["a,,1", "b,,1", "c,,1"])
    edit("a.vhdr", b"a.vmrk", b"a.amrk")
    edit("a.vhdr", b"Data Exchange Header", b"V-Amp Data Header")
    edit("a.vhdr", b"[Coordinates]", b"[Other]")
    output("mv a.vhdr a.ahdr; mv a.vmrk a.amrk")
    theirs = mne.io.read_raw_brainvision("a.ahdr", preload=True, verbose="error").get_data().T * 1e6
    for source in "a.ahdr", "a.eeg", ".", "a.*":
        streams = run(f"acquire {source}")
        assert_allclose(streams["signal"].values, theirs, 1e-6)
        assert streams["events"]["time"] == [0.02]
    assert_array_equal(streams["signal"].values, samples[:, :3])


def sizes_against_headers():
    samples = noise(600, 4).astype("<i2")
    for count in 3, 5:
        make.brainvision("a", samples, channels=[f"E{c},,1" for c in range(count)], points=600)
        assert "600 samples of 4 channels" in refusal("acquire a.vhdr", b"")
        make.OpenEphys("b").stream("rig", samples, 100, np.arange(600), names=["CH"] * count)
        assert "600 samples of 4 channels" in refusal("acquire b", b"")
    make.probe("c.imec0.ap", noise(7, 3), nSavedChans=4, acqApLfSy="3,0,1", snsApLfSy="3,0,1")
    assert "nSavedChans" in refusal("acquire c.imec0.ap.bin", b"")
    recordings.edf("d.edf", [("C3", np.arange(200))], 20)
    edit("d.edf", b"10      ", b"13      ")
    assert "20 records of 20 bytes" in refusal("acquire d.edf", b"")


def open_ephys_lost_numbers():
    samples = noise(3000, 1)
    make.OpenEphys("a", old=True).stream("rig", samples, 1000, 70 + np.r_[:500, 741:3000])
    signal = run("acquire a")["signal"]
    assert stretches(signal) == [(1, 0.07, 3000)]
    assert_array_equal(signal.values * 4, samples)
    make.OpenEphys("b", old=True).stream("rig", samples, 1000, np.r_[:500, 900:3100])
    assert "3000 samples and 2700 sample numbers" in refusal("acquire b", b"")


def open_ephys_late_synchronisation():
    numbers = np.arange(10000)
    for unsynchronised in 3000, 9900:
        late = np.where(numbers < unsynchronised, -1, numbers / 1000 + 0.25)
        (make.OpenEphys("a").stream("board", noise(10000, 2), 1000, numbers, numbers / 1000)
         .stream("card", noise(10000, 1), 1000, numbers, late)
         .edges("card", [2, -2], 1000, [1000, 7750], late[[1000, 7750]])
         .edges("absent", [1, -1, 1], 1000, [0, 5000, 6000], np.array([-1, 5.5, 6.5])))
        assert_allclose(run("acquire a")["events"]["time"], [0.5, 1.25, 5.5, 6.5, 8])


def open_ephys_sources_and_units():
    rig = (make.OpenEphys("a").stream("board", noise(100, 2), 1000, np.arange(100))
           .stream("IMU", np.int16([[360, 1, 2]] * 10), 100, np.arange(10), np.arange(10) / 100)
           .edges("board", [1], 1000, [10]).edges("Network_Events-105.board", [1], 1000, [20]))
    np.save("a/continuous/board/timestamps.npy", np.arange(100) / 1000)
    rig.header["events"][1]["stream_name"] = "board"
    for channel, unit in zip(rig.header["continuous"][1]["channels"], ["Deg.", "m/s^2", "mV"]):
        channel.update(units=unit, type=1)
    Path("a/structure.oebin").write_text(json.dumps(rig.header))
    streams = run("acquire a")
    assert rows(streams["events"], "time", "source") == [
        (0.01, "board"), (0.02, "Network_Events-105.board")]
    assert streams["signal"].rate == 1000
    assert [c["unit"] for c in streams["IMU"].channels] == ["Deg.", "m/s^2", "uV"]
    assert streams["IMU"].values[0].tolist() == [90, 0.25, 0.5e6]


def spikeglx_continued():
    """The second gate is of the same run, or counts from 0 again, with or without an overlap."""
    seconds = np.arange(20000) / 1000
    samples = np.c_[noise(20000, 1), 64 * (seconds % 1 < 0.5)]
    for first, created, clock in ((30000, "10:00:29", 1), (5000, "11:30:00", 2), (0, "", 2),
                                  (30000, "11:30:00", 2)):
        for gate, start, made in (0, 2000, "10:00:00"), (1, first, created):
            keys = {"firstSample": start, "fileCreateTime": f"2026-01-01T{made}"}
            make.probe(f"r/r_g{gate}/r_g{gate}_t0.imec0.ap", samples, **keys)
            cue = 2 * (np.arange(20000) >= 10250)
            keys["firstSample"] += 100 if gate and clock == 2 else 0
            make.card(f"r/r_g{gate}/r_g{gate}_t0.nidq", (samples[:, 1] // 64 + cue)[:, None],
                      "0,0,0,1", **keys)
        streams = run("acquire r")
        assert stretches(streams["signal"]) == [(1, 2, 20000), (clock, first / 1000, 20000)]
        events = streams["events"]
        found = zip(events.get("clock_id", [1] * len(events["time"])),
                    *map(events.get, ("time", "label")))
        cues = [(on, round(time, 6)) for on, time, label in found if label == 2]
        assert cues == [(1, 12.25), (clock, first / 1000 + 10.25)]


def gemini():
    def write(stem, start):
        samples = np.zeros((4000, 1))
        samples[2000 - start] = 4
        make.nsx_ptp(f"{stem}.ns2", samples, EPOCH + 10**6 * (start + np.arange(4000)))

    def pulse(signal):
        return round(times(signal)[signal.values.argmax()], 9)

    write("Hub1-s", 0)
    write("NSP-s", 150)
    make.nev_ptp("NSP-s.nev", [digital(EPOCH + 2 * 10**9, 1)])
    assert pulse(run("acquire Hub1-s.ns2")["signal"]) == \
        pulse(run("acquire NSP-s.ns2")["signal"]) == 2
    assert run("acquire NSP-s.nev")["events"]["time"] == \
        run("acquire NSP-s.ns2")["events"]["time"] == [2]
    output("mv Hub1-s.ns2 hub.ns2; mv NSP-s.ns2 box.ns2; mv NSP-s.nev codes.nev")
    streams = run("acquire box.ns2 H=hub.ns2 C=codes.nev")
    assert [pulse(streams["signal"]), pulse(streams["H.signal"]), *streams["C.events"]["time"]] == \
        [1.85] * 3
    make.nsx_ptp("later.ns2", noise(9, 1), EPOCH + 10**13 + 10**6 * np.arange(9))
    assert stretches(run("acquire hub.ns2 L=later.ns2")["L.signal"]) == [(1, 0, 9)]


def stamped_sources(stamps, rate):
    """The same stamps in each format that has one for every sample."""
    samples = noise(len(stamps), 1)
    with make.nwb("a.nwb") as file:
        make.nwb_series(file, "acquisition/raw", samples, stamps=stamps)
    Path("a.csv").write_text("time,x\n" + "".join(f"{stamp:.9f},1\n" for stamp in stamps))
    return ["a.nwb", f"a.csv --rate {rate}"]


def stray_stamps():
    for place, errors in ((4000, [0.75]), (4000, [-0.75]), (1023, [3, 2, 1]), (5000, [-9000]),
                          (8990, [1e6])):
        stamps = 5 + np.arange(9000) / 1000
        stamps[7000:] += 0.001
        stamps[place:place + len(errors)] += np.array(errors) / 1000
        make.nsx_ptp("a.ns2", noise(9000, 1), EPOCH + np.int64(np.rint(stamps * 1e9)))
        for source in ("a.ns2", *stamped_sources(stamps, 1000)):
            signal = run(f"acquire {source}")["signal"]
            assert [s[::2] for s in stretches(signal)] == [(1, 7000), (1, 2000)], (source, errors)
            assert signal.rate == 1000
    Path("a.csv").write_text("time,x\n,1\n" + "".join(f"{n / 10},1\n" for n in np.r_[1:20, 50:70]))
    assert stretches(run("acquire a.csv --rate 10")["signal"]) == [(1, 0, 20), (1, 5, 20)]


def rounded_stamps():
    for rate, digits in ((1024, 3), (976.5625, 3), (2048, 3), (900, 3), (30000, 3), (130, 2),
                         (256, 3),
                         (24414.0625, 5)):
        truth = 3.0004 + np.arange(20000) / rate
        truth[15000:] += 2
        for source in stamped_sources(truth.round(digits), rate)[:1 if rate == 30000 else 2]:
            signal = run(f"acquire {source}")["signal"]
            assert [s[::2] for s in stretches(signal)] == [(1, 15000), (1, 5000)], (source, rate)
            assert_allclose(times(signal), truth, 0, 10.0**-digits, err_msg=f"{source} {rate}")
            assert signal.rate == rate or rate != 1024
    truth = 2000 + np.arange(9000) / 20000
    assert len(run("acquire " + stamped_sources(np.float32(truth), 0)[0])["signal"].stretches) == 1


def invalid_times():
    samples = noise(3000, 2).astype("<i2")
    with make.nwb("a.nwb") as file:
        make.nwb_series(file, "acquisition/raw", samples, 500)
        make.nwb_table(file, "intervals/invalid_times", start_time=[4, 1.0], stop_time=[4.01, 2.0])
        make.nwb_table(file, "intervals/epochs", start_time=[0.0], stop_time=[2.0])
        make.nwb_table(file, "intervals/flashes", start_time=[3.0], stop_time=[3.5])
    streams = run("acquire a.nwb")
    assert streams["invalid_times"]["start_time"] == [4, 1]
    assert (streams["session_epochs"]["stop_time"], streams["flashes"]["stop_time"]) == ([2], [3.5])
    assert_allclose(streams["signal"].values, samples / 4)
    make.brainvision("b", samples, ["Bad Interval,,501,500,0", "Bad Interval,,2001,5,0"])
    recordings.edf("c.edf", [("C3", samples[:, 0])], 1, 6, variant="EDF+C",
                   notes=[b"+0\x14\x14\0+1\x151\x14BAD_move\x14\0"
                          b"+4\x150.01\x14BAD_\x14\0+3\x151\x14bad choice\x14\0"])
    output("acquire a.nwb -o d.peck; plot-export -i d.peck -s signal -o e.nwb")
    expected = {(None, ms) for ms in (*range(1000, 2000, 2), *range(4000, 4010, 2))}
    for source in "a.nwb", "b.vhdr", "c.edf", "d.peck", "e.nwb":
        assert invalid_rows(f"acquire {source}") == expected, source
        assert invalid_rows(f"acquire {source} --from 1.5 --block 70") == {
            row for row in expected if row[1] >= 1500}, source
    make.brainvision("b", samples, ["Bad Interval,,11,1,2"])
    assert invalid_rows("acquire b.vhdr --channels E1") == {(0, 20)}
    assert invalid_rows("acquire b.vhdr --channels E0") == set()


def brainvision_pauses():
    make.brainvision("a", noise(3000, 1).astype("<i2"), [
        "Stimulus,S  1,1501,1,0", "New Segment,,1001,1,0,20200101000102500000",
        "New Segment,,2001,1,0,00000000000000000000", "New Segment,,2501,1,0,20200101000200000000",
        "Stimulus,S  1,501,1,0"])
    edit("a.vmrk", b"New Segment,,1,1,0", b"New Segment,,1,1,0,20191231235950000000")
    streams = run("acquire a.vhdr")
    assert stretches(streams["signal"]) == \
        [(1, 0, 1000), (1, 72.5, 1000), (1, 74.5, 500), (1, 130, 500)]
    assert streams["events"]["time"] == [1, 72.5, 73.5, 74.5, 130]


def edf_triggers_and_ranges():
    import mne
    codes = np.zeros(100)
    codes[[10, 30, 50]] = 1, 2, 200
    recordings.edf("a.edf", [("C3", np.arange(100)), ("Trigger", codes * 8 - 1000)], 1,
                   physical=(0, 250))
    events = run("acquire a.edf")["events"]
    theirs = mne.find_events(mne.io.read_raw_edf("a.edf", preload=True, verbose="error"),
                             verbose="error")
    assert [row for row in rows(events, "time", "label") if row[1]] == [
        (sample / 100, code) for sample, _, code in theirs] == [(0.1, 1), (0.3, 2), (0.5, 200)]
    recordings.edf("b.edf", [("C3", np.arange(100)), ("spare", np.arange(100))], 1)
    edit("b.edf", b"-100    -100    100     100     ", b"-100            100             ")
    make.brainvision("c", np.c_[:100, :100].astype("<i2"), channels=["C3,,0.1", "spare,,?"])
    for source in "b.edf", "c.vhdr":
        signal = warned(f"acquire {source}", "'spare' has no sound range")["signal"]
        assert_allclose(signal.values, np.c_[:100, :100] * [0.1, 1], atol=1e-12)
        assert neural(signal) == ["C3"]


def xdf_codes():
    samples = np.zeros((500, 2), "<f4")
    samples[100:110, 0], samples[300, 0] = 5, 5
    stamps = np.arange(500) / 100
    dense = np.int32(samples[:, :1] + 2 * (samples[:, :1] > 0))
    Path("a.xdf").write_bytes(b"".join([
        XDF_START, xdf_header(1, "eeg", 2, 100, "float32", ["Trigger", "A1"]),
        xdf_header(2, "sparse", 1, 10000, "int32", stream_type="Markers"),
        xdf_header(3, "dense", 1, 100, "int32", stream_type="Markers"),
        xdf_samples(1, stamps, samples), xdf_samples(3, stamps + 0.5, dense),
        xdf_samples(2, [1.1, 2.9, 3.3, 4], np.int32([[1], [2], [2], [0]]))]))
    for options in "", "--channels A1":
        streams = run(f"acquire a.xdf {options}")
        assert sorted(streams) == ["events", "signal"]
        assert rows(streams["events"], "label", "source") == [
            (5, "Trigger"), (1, "sparse"), (7, "dense"), (2, "sparse"), (5, "Trigger"),
            (2, "sparse"),
            (7, "dense"), (0, "sparse")]
        assert_allclose(streams["events"]["time"], [1, 1.1, 1.5, 2.9, 3, 3.3, 3.5, 4])


def neural_channels():
    electrodes = ["Cz", "ACC1", "Temp2", "ECoG3", "NAcc_L"]
    names = electrodes + ["VEOG", "ECG", "EMG chin", "AccX", "acc_y", "A1_AUX1", "Status"]
    samples = np.zeros((20, len(names)), "<i2")
    recordings.edf("a.edf", list(zip(names, samples.T)), 1)
    recordings.nsx("a.ns2", [(0, samples)], names=names)
    make.brainvision("a", samples, channels=[f"{name},,1" for name in names])
    make.OpenEphys("oe").stream("rig", samples, 100, np.arange(20), names=names)
    np.save("a.npy", samples)
    Path("a.xdf").write_bytes(XDF_START + xdf_header(1, "amp", len(names), 100, "int16", names) +
                              xdf_samples(1, np.arange(20) / 100, samples))
    for source in ("a.edf", "a.ns2", "a.vhdr", "oe", "a.xdf",
                   f"a.npy --rate 9 --columns '{','.join(names)}'"):
        assert neural(run(f"acquire {source}")["signal"]) == electrodes, source
    assert neural(run("acquire a.edf --channels ECG,Cz")["signal"]) == ["ECG", "Cz"]
    recordings.edf("b.edf", list(zip(["EMG1", "EMG2", "Status"], samples.T)), 1)
    assert neural(run("acquire b.edf")["signal"]) == ["EMG1", "EMG2"]
    Path("b.xdf").write_bytes(
        XDF_START + xdf_header(1, "amp", 3, 100, "int16", "abc", types=["EEG", "EOG", "ACC"]) +
        xdf_header(2, "eyes", len(names), 100, "int16", stream_type="Gaze") +
        xdf_samples(1, np.arange(20) / 100, samples[:, :3]) +
        xdf_samples(2, np.arange(20) / 100, samples))
    streams = run("acquire b.xdf")
    assert (neural(streams["signal"]), neural(streams["eyes"])) == (["a"], [])


def damaged_parts():
    """Each recording has a sound signal of 3 channels, and a damaged one called bad."""
    samples = noise(100, 3).astype("<i2")
    stamps = np.arange(100) / 100
    broken = np.where(stamps < 0.5, stamps, np.nan)
    with make.nwb("a.nwb") as file:
        make.nwb_series(file, "acquisition/good", samples, 100)
        make.nwb_series(file, "acquisition/bad", samples[:, :1], stamps=broken)
    Path("b.xdf").write_bytes(
        XDF_START + xdf_header(1, "good", 3, 100, "int16") + xdf_header(2, "bad", 1, 100, "int16") +
        xdf_samples(2, broken, samples[:, :1]) + xdf_samples(1, stamps, samples))
    (make.OpenEphys("c").stream("good", samples, 100, np.arange(100), stamps)
     .stream("bad", samples[:, :1], 100, np.r_[:10, 500:550]))
    make.probe("d/r_g0_t0.good.ap", samples)
    make.probe("d/r_g0_t0.bad.ap", samples[:, :2])
    make.probe("d/r_g0_t1.bad.ap", samples[:, :2], rate=999, firstSample=200)
    for source in "a.nwb", "b.xdf", "c", "d":
        assert list(warned(f"acquire {source}", "left out")["signal"].values.shape) == \
            [100, 3], source
        assert run(f"acquire {source} --stream good")["signal"].values.shape == (100, 3)
        assert "bad" in refusal(f"acquire {source} --stream bad", b"")
    with make.nwb("e.nwb") as file:
        make.nwb_series(file, "acquisition/good", samples[:, :1], 100)
        make.nwb_series(file, "acquisition/bad", samples, stamps=broken)
        make.nwb_table(file, "intervals/trials", start_time=[1.0, 2.0], won=[1])
    assert b"--stream can choose" in attempt("acquire e.nwb", b"").stderr
    assert sorted(run("acquire e.nwb --stream good")) == ["signal"]


def header_text():
    """The same two bytes are é in UTF-8 and Ã© in Latin-1."""
    samples = np.zeros((2, 1), "<i2")
    recordings.nsx("a.ns2", [(0, samples)], names=["é"])
    recordings.edf("b.edf", [("é", samples)], 1)
    make.brainvision("c", samples, ["Comment,é,1"], channels=["é,,1"])
    assert [run(f"acquire {name}")["signal"].names for name in ("a.ns2", "b.edf", "c.vhdr")] == [
        ["Ã©"], ["é"], ["é"]]
    assert run("acquire c.vhdr")["events"]["label"] == ["Ã©"]
    edit("c.vmrk", b"[Common Infos]", b"[Common Infos]\nCodepage=UTF-8")
    assert run("acquire c.vhdr")["events"]["label"] == ["é"]


def round_trips():
    samples = noise(3000, 4)
    recordings.nsx("a.ns2", [(3000, samples[:2000]), (90000, samples[2000:])], analog=[2, 3],
                   names=["C3", "C 4", "eye/x", "lever"])
    before = run("acquire a.ns2")["signal"]
    for extension in "nwb", "mat", "npy":
        output(f"acquire a.ns2 | plot-export -o b.{extension}")
        after = run(f"acquire b.{extension}")["signal"]
        assert (after.rate, stretches(after)) == (1000, stretches(before)), extension
        assert_allclose(after.values, before.values, 1e-12)
        assert after.names == before.names or extension == "npy"
        assert neural(after) == neural(before) or extension != "nwb"
    assert run("cat b.mat | acquire --channels lever --from 3")["signal"].values.shape == (1000, 1)
    Path("t.csv").write_text("id,shape,lick,lick_index,it's/é\n7,o,3,1,größer\n9,x,,2,\n")
    table = run("acquire t.csv")["trials"]
    for extension in "nwb", "npy":
        assert run(f"acquire t.csv | plot-export -o t.{extension} && acquire t.{extension}") == \
            {"trials": table}
    np.save("u.npy", np.array([(1, 0.5, "a", b"b", True)], "i2,>f4,U3,S2,?"))
    assert list(run("acquire u.npy")["trials"].values()) == [[1], [0.5], ["a"], ["b"], [1]]
    cut("u.npy", 1)
    assert "holds 0" in refusal("acquire u.npy", b"")


def tables_with_axes():
    """Two axes have the same size, so that shapes alone cannot tell them apart."""
    axes = {"channel": ["Cz", "Pz"], "frequency": [4, 8], "lag": [-0.1, 0, 0.1]}
    rng = np.random.default_rng(0)
    own = {"trial": [1, 2, 3, 4, 5], "cue": list("abbab")}
    measures = {"power": rng.gamma(2, size=(5, 2, 2, 3)).astype("f4"),
                "baseline": rng.gamma(2, size=(5, 1, 2, 1)).astype("f4"),
                "exact": rng.normal(size=(5, 2, 1, 3)),
                "status": rng.choice(["ok", "edge"], (5, 1, 1, 3))}
    for holes, pipeline in ((False, "cat"), (True, "cat"),
                            (False, "summarize --by channel,lag --y power -t power"),
                            (False, "summarize --by lag --y power -t power")):
        absent = rng.random((5, 2, 2, 3)) < 0.2 if holes else None
        data = output(pipeline, Writer("power").blocks(own, axes, measures, absent=absent).close())
        expected = read(data)[frames(data)[0]["main"]]
        for extension in "npy", "nwb", "mat":
            back = output(f"plot-export -o a.{extension} && acquire a.{extension}", data)
            (table,) = read(back).values()
            assert table == expected, (extension, holes, pipeline)
            assert list(blocks(back).axes) == list(blocks(data).axes)


def edf_spike():
    samples = np.random.default_rng(0).normal(0, 10, (5000, 2))
    for spike, kept in (5e3, True), (5e6, False):
        samples[1234, 1] = spike
        np.save("a.npy", samples)
        command = f"acquire a.npy --rate 1000 | plot-export -o {kept}.edf"
        if kept:
            assert_allclose(run(f"{command} && acquire True.edf")["signal"].values, samples,
                            atol=0.05)
        else:
            assert "round away ch2" in refusal(command, b"") and not os.path.exists("False.edf")


if __name__ == "__main__":
    globals()[sys.argv[1]]()
