"""Checks of peck-formats(7): `check_formats.py NAME` runs one in the current folder."""
import json
import os
import re
import shutil
import sys
from pathlib import Path

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

import recordings
import rig_files as make
from check_acquire import stretches, warned
from events_common import attempt, refusal
from peck_stream import frames, output, run
from recordings import digital, noise
from rig_files import XDF_BOUNDARY, XDF_START, xdf_header, xdf_offset, xdf_samples

EPOCH = 1_700_000_000_123_456_789  # nanoseconds


def times(signal):
    return np.concatenate([s.origin + np.arange(len(s.values)) / signal.rate
                           for s in signal.stretches])


def rows(events, *columns):
    return list(zip(*(events[column] for column in columns)))


def cut(path, size):
    os.truncate(path, os.path.getsize(path) - size)


def open_ephys_versions():
    samples = noise(3000, 3)
    numbers = 5000 + np.r_[:1234, 1235:2000, 4000:5001]
    for old in (True, False):
        folder = f"{old}/Record Node 101/experiment1/recording1"
        (make.OpenEphys(folder, old)
         .stream("rig", samples, 1000, numbers, names=["CH1", "ADC1", "AP_SYNC"])
         .edges("rig", [-2, 1, 3, -1], 1000, [5100, 5200, 5200, 20000])
         .messages("rig", ["go\nleft", "7"], 1000, [5150, 6000]))
        streams = run(f"acquire {old}")
        signal = streams["signal"]
        assert stretches(signal) == [(1, 5, 1234), (1, 6.235, 765), (1, 9, 1001)]
        assert_allclose(signal.values, samples * [0.25, 0.25e6, 0.25], 1e-12)
        assert [c["auxiliary"] for c in signal.channels] == [False, True, True]
        assert rows(streams["events"], "time", "label", "source") == [
            (5.1, -2, "rig"), (5.15, "go left", "message"), (5.2, 1, "rig"), (5.2, 3, "rig"),
            (6, 7, "message"), (20, -1, "rig")]
        assert run(f"acquire {old} --words")["events"]["label"] == [0, "go left", 5, 7, 4]
        for member in Path(folder).rglob("*"):
            if member.is_file():
                assert run(f"acquire '{member}'")["events"] == streams["events"], member
    assert "several recordings" in refusal("acquire .", b"")
    assert len(run("acquire --concat True False")["signal"].values) == 6000


def open_ephys_clocks():
    """The probe's clock gains 100 ppm and the card's loses 200, and each has its own zero."""
    def probe(seconds):
        return 3 + 1.0001 * seconds

    def card(seconds):
        return 7 + 0.9998 * seconds

    numbers = np.arange(10000, 110000)
    truth = np.array([20.0, 90.0])
    (make.OpenEphys("a")
     .stream("probe", noise(100000, 2), 1000, numbers, (numbers / 1000 - 3) / 1.0001)
     .stream("card", noise(100000, 1), 1000, numbers, (numbers / 1000 - 7) / 0.9998)
     .edges("card", [1, -1], 1000, np.rint(1000 * card(truth)), truth)
     .messages("absent", ["a", "b"], 1000, [0, 1], truth))
    streams = run("acquire a")
    assert_allclose(streams["events"]["time"], probe(truth).repeat(2), atol=1e-3)
    assert_allclose(times(streams["card"]), probe((numbers / 1000 - 7) / 0.9998), atol=1e-6)
    for source in ("a --stream CAR", "a/continuous/card/continuous.dat"):
        streams = run(f"acquire {source}")
        assert (sorted(streams), streams["signal"].rate) == (["events", "signal"], 1000)
        assert_allclose(streams["events"]["time"], card(truth).repeat(2), atol=1e-3)
    assert "probe, card" in refusal("acquire a --stream lfp", b"")
    np.save("a/continuous/card/timestamps.npy", np.full(100000, -1.0))
    assert stretches(warned("acquire a", "own clock")["card"]) == [(1, 10, 100000)]


def open_ephys_crash():
    make.OpenEphys("a").stream("rig", noise(100, 2), 1000, np.r_[50:100, 200:250])
    path = Path("a/continuous/rig/sample_numbers.npy")
    path.write_bytes(path.read_bytes().replace(b"(100,)", b"(0,)  ")[:-80])
    assert stretches(run("acquire a")["signal"]) == [(1, 0.05, 50), (1, 0.2, 50)]
    cut("a/continuous/rig/continuous.dat", 3)
    assert len(warned("acquire a", "1 bytes of a row")["signal"].values) == 99
    assert "give its path" in refusal("acquire <a/structure.oebin", b"")
    cut("a/structure.oebin", 9)
    assert "structure.oebin: line" in refusal("acquire a", b"")


def spikeglx_gains():
    samples = noise(10, 3, limit=500)
    table = "(0,3)(0 0 0 500 250 1)(1 0 0 1000 125 1)(2 0 0 50 2000 1)"
    one = {"imDatPrb_type": 0, "imAiRangeMax": 0.6, "acqApLfSy": "3,3,1", "~imroTbl": table}
    for keys, names, gains in (
            ({}, "AP0 AP1", [0.5e6 / 8192 / 80] * 2),
            ({"imDatPrb_type": 2013, "imMaxInt": 2048, "imChan0apGain": 100}, "AP0 AP1",
             [0.5e6 / 2048 / 100] * 2),
            ({**one, "snsSaveChanSubset": "1:2,6"}, "AP1 AP2", 0.6e6 / 512 / np.array([1000, 50])),
            ({**one, "snsSaveChanSubset": "3,5:6"}, "LF0 LF2", 0.6e6 / 512 / np.array([250, 2000])),
            ({**one, "snsSaveChanSubset": "4:6", "imDatPrb_type": 1110,
              "~imroTbl": "(1110,2,0,500,125,1)(0 0 0)"}, "LF1 LF2", [0.6e6 / 512 / 125] * 2)):
        make.probe("a.imec0.ap", samples, 2500.00509, **keys)
        signal = run("acquire a.imec0.ap.bin")["signal"]
        assert (signal.rate, signal.names) == (2500.00509, [*names.split(), "SY0"])
        assert_allclose(signal.values, samples * [*gains, 1], 1e-12)
    make.probe("a.imec0.ap", samples, imDatPrb_type=9999)
    assert "gain of AP0" in refusal("acquire a.imec0.ap.meta", b"")
    make.card("b.nidq", samples, "1,1,1,0")
    signal = run("acquire b.nidq.meta")["signal"]
    assert_allclose(signal.values, samples * 5e6 / 32768 / [200, 2, 1], 1e-12)
    assert [c["auxiliary"] for c in signal.channels] == [False, True, True]
    assert "several runs" in refusal("acquire .", b"")


def spikeglx_triggers():
    samples = noise(300000, 2)
    samples[:, 1] = 64
    samples[[1000, 65536, 250000], 1] = [-32768, 67, 0]
    for t, (first, end) in enumerate([(0, 100000), (99000, 150000), (200000, 300000)]):
        make.probe(f"r_g0/r_g0_t{5 * t}.imec0.ap", samples[first:end], firstSample=2000 + first)
    streams = run("acquire r_g0")
    assert stretches(streams["signal"]) == [(1, 2, 150000), (1, 202, 100000)]
    assert_allclose(streams["signal"].values[:, 0] * 8192 * 80 / 0.5e6,
                    np.r_[samples[:150000, 0], samples[200000:, 0]], atol=1e-6)
    assert streams["events"]["label"] == [-7, 16, 7, -16, 1, 2, -1, -2, -7, 7]
    assert set(streams["events"]["source"]) == {"imec0.ap.SY0"}
    words = run("acquire r_g0 --words --channels AP0")["events"]
    assert words["label"] == [32768, 64, 67, 64, 0, 64]
    assert_allclose(words["time"], [3, 3.001, 67.536, 67.537, 252, 252.001])


def spikeglx_clocks():
    """The card gains 1000 ppm, and so over a whole pulse by the end."""
    probe_time = np.arange(1200000) / 1000
    card_time = 0.02 + np.arange(2400000) / 2002
    make.probe("r/r_g0_t0.imec0.ap", np.c_[0 * probe_time, 64 * (probe_time % 1 < 0.5)])
    pulses, cue = card_time % 1 < 0.5, card_time >= 1100.25
    for keys in ({"syncNiChan": 3}, {"syncNiChanType": 1, "syncNiThresh": 1.1}):
        samples = np.c_[20000 * pulses, 8 * pulses + cue]
        make.card("r/r_g0_t0.nidq", samples, "0,0,1,1", 2000, **keys)
        streams = run("acquire r --stream imec")
        assert sorted(streams) == ["events", "signal"]
        events = streams["events"]
        assert events["time"] == sorted(events["time"])
        assert_allclose(events["time"][events["label"].index(1)], 1100.25, atol=2e-3)
    assert_allclose(run("acquire r --channels AP0,SY0,XA0")["nidq"].rate, 2002, 2e-6)


def brainvision_layouts():
    import mne
    for dtype in ("<i2", "<i4", "<f4", "<u2", ">i2"):
        for planar in (False, True):
            samples = noise(9001, 11).astype(dtype)
            make.brainvision("a", samples, planar=planar)
            assert_array_equal(run("acquire a.eeg")["signal"].values * 2, samples)
            chosen = run("acquire a.vmrk --channels E9,E2 --block 37")["signal"]
            assert_array_equal(chosen.values * 2, samples[:, [9, 2]])
    make.brainvision("a", noise(50, 3).astype("<f4"), channels=["a,,0.1,mV", "b,,,nV", "c,,2"])
    theirs = mne.io.read_raw_brainvision("a.vhdr", verbose="error").get_data().T * 1e6
    assert_allclose(run("acquire .")["signal"].values, theirs, 1e-6)
    assert b"Secret" not in output("acquire a.vhdr")


def brainvision_markers_and_members():
    samples = noise(1000, 2).astype("<i2")
    make.brainvision("a", samples, channels=["C\\13,,1", "skin,,1,µS"], markers=[
        "Stimulus,S  1,11,1,0", "New Segment,,501,1,0", "Comment,a\\1 b,601,50,0", "Code,7,2001"])
    streams = run("acquire a.vhdr")
    assert [(c["name"], c["unit"], c["auxiliary"]) for c in streams["signal"].channels] == [
        ("C,3", "uV", False), ("skin", "µS", True)]
    assert stretches(streams["signal"]) == [(1, 0, 500), (1, 1, 500)]
    assert rows(streams["events"], "time", "label", "duration", "source") == [
        (0.02, "S  1", 0, "Stimulus"), (1, "New Segment", 0, "New Segment"),
        (1.2, "a, b", 0.1, "Comment"), (4, 7, 0, "Code")]
    for extension in ("vhdr", "vmrk", "eeg"):
        shutil.copy(f"a.{extension}", f"b.{extension}")
    assert "there too" in refusal("acquire b.eeg", b"")
    output("rm a.*")
    assert run("acquire b.eeg")["events"] == streams["events"]
    for planar, left in ((False, 995), (True, 990)):
        make.brainvision("c", samples, planar=planar, points=1000)
        cut("c.eeg", 20)
        assert_array_equal(warned("acquire c.vhdr", "1000")["signal"].values * 2, samples[:left])


def numpy_arrays():
    for dtype in ("?", "i1", "u1", "<i2", "<u2", ">u2", ">i4", "<u4", "<i8", "<u8", ">f4", "<f8"):
        samples = noise(700, 5).astype(dtype)
        for array in (samples, samples.T.copy(), samples.T, np.asfortranarray(samples)):
            np.save("a", array)
            assert_array_equal(run("acquire a.npy --rate 100")["signal"].values, samples * 1.0)
    np.save("b", np.arange(3))
    assert run("acquire b.npy --rate 1")["signal"].channels[0]["unit"] == "counts"
    assert run("acquire a.npy --rate 1 --channel-count 700")["signal"].values.shape == (5, 700)
    with open("a.npy", "wb") as file:
        np.lib.format.write_array(file, np.arange(3), version=(2, 0))
    signal = run("cat a.npy | acquire --rate 1 --gain 2 --columns C3")["signal"]
    assert (signal.names, signal.values.tolist()) == (["C3"], [[0], [2], [4]])
    assert b"--rate" in attempt("acquire a.npy", b"").stderr
    for array in (np.zeros((2, 2, 2)), np.zeros(2, complex), np.array([{}])):
        np.save("a", array)
        assert "not an array of" in refusal("acquire a.npy --rate 1", b"")


def ptp():
    count = 200000
    samples = noise(count, 3)
    seconds = np.arange(count) / 1000.012
    seconds[70000:] += 1 / 1000.012
    seconds[150000:] += 30
    jitter = np.random.default_rng(0).integers(-100000, 100000, count)
    jitter[0] = 0
    make.nsx_ptp("a.ns2", samples, EPOCH + np.int64(seconds * 1e9) + jitter)
    make.nev_ptp("a.nev", [digital(EPOCH - 10**9, 1), digital(EPOCH + 1500000001, 2)])
    streams = run("acquire a.ns2")
    signal = streams["signal"]
    assert [len(s.values) for s in signal.stretches] == [70000, 80000, 50000]
    assert_allclose(signal.rate, 1000.012, 1e-6)
    assert_allclose(times(signal), seconds, atol=5e-5)
    assert_array_equal(signal.values * 4, samples)
    assert streams["events"]["time"] == [-1, 1.500000001]
    os.remove("a.nev")
    ticks = np.r_[:100, 105:200, 195:300]
    make.nsx_ptp("a.ns2", samples[:300], EPOCH + ticks * 10**6)
    cut("a.ns2", 1)
    assert stretches(warned("acquire a.ns2", "cut short")["signal"]) == [
        (1, 0, 100), (1, 0.105, 95), (2, 0.195, 104)]


def xdf_session(samples, truth):
    """The sender's clock runs 50 ppm fast and restarts after 100 s. Its stamps jitter, and one
    chunk and one offset are held up."""
    def sender(seconds):
        return 1.00005 * seconds + np.where(seconds < 100, 5000, -95)

    stamps = sender(truth) + np.random.default_rng(0).normal(0, 0.002, len(truth))
    stamps[3000:3010] += 0.3
    data = XDF_START + xdf_header(70000, "amp", 2, 100, "int16", ["C3", "C4"])
    data += xdf_header(2, "cues", 1, 0, "string") + xdf_header(3, "empty", 1, 9, "float32")
    data += xdf_header(4, "codes", 1, 0, "int32")
    for first in range(0, len(truth), 500):
        now = truth[first]
        delay = 0.05 * (first == 2000)
        data += xdf_samples(70000, stamps[first:first + 500], samples[first:first + 500])
        data += xdf_offset(70000, sender(now + 4), now + 4 - sender(now + 4) + delay)
        data += xdf_samples(2, [now + 1 - 7], ["é\nx"]) + xdf_offset(2, now - 7, 7) + XDF_BOUNDARY
    return data + xdf_samples(4, [3.5], np.int32([[-9]]))


def xdf_clocks():
    samples = noise(20000, 2).astype("<i2")
    truth = np.arange(20000) / 100.2 + np.repeat([0, 0.2, 20, 20], 5000)
    truth = truth - 0.25 * (truth < 110)
    Path("a.xdf").write_bytes(xdf_session(samples, truth))
    streams = run("acquire a.xdf")
    signal = streams["signal"]
    assert (sorted(streams), signal.names) == (["events", "signal"], ["C3", "C4"])
    assert [s[::2] for s in stretches(signal)] == [(1, 5000), (1, 5000), (1, 10000)]
    assert_allclose(times(signal), truth, atol=2e-3)
    assert_array_equal(signal.values, 1000.0 * samples)
    events = rows(streams["events"], "label", "source", "time")
    assert (events.pop(1), events[0][:2]) == ((-9, "codes", 3.5), ("é x", "cues"))
    assert_allclose([event[2] for event in events], truth[::500] + 1, atol=1e-9)
    assert b"Secret" not in output("cat a.xdf | acquire")


def xdf_changes_of_rate():
    truth = np.r_[np.arange(5000) / 100, 60 + np.arange(5000) / 99]
    Path("a.xdf").write_bytes(XDF_START + xdf_header(1, "amp", 1, 100, "double64") +
                              xdf_samples(1, truth, truth[:, None]))
    signal = run("acquire a.xdf")["signal"]
    assert_allclose(times(signal), signal.values[:, 0], atol=0.05)
    assert len(signal.stretches) <= 12


def xdf_damage():
    samples = noise(30, 2).astype("i1")
    a, b, c = (xdf_samples(1, [5 + n / 10] + [None] * 9, samples[n:n + 10]) for n in (0, 10, 20))
    start = XDF_START + xdf_header(1, "amp", 2, 10, "int8")
    Path("a.xdf").write_bytes(start + a + b + c[:-4])
    assert_array_equal(warned("acquire a.xdf", "cut short")["signal"].values, samples[:28])
    Path("a.xdf").write_bytes(start + a + bytes(9000) + XDF_BOUNDARY + c)
    assert stretches(warned("acquire a.xdf", "damaged")["signal"]) == [(1, 5, 10), (1, 7, 10)]
    Path("a.xdf").write_bytes(start.replace(b"</name>", b"</nome>") + a)
    assert "XML" in refusal("acquire a.xdf", b"")
    Path("a.xdf").write_bytes(XDF_START)
    assert "no channels" in refusal("acquire a.xdf", b"")


def overflows():
    samples = noise(5, 1).astype("<i2")
    make.brainvision("a", samples, channels=["C3,,1e308,mV"])
    assert "gain (inf)" in refusal("acquire a.vhdr", b"")
    make.brainvision("a", samples)
    Path("a.vhdr").write_bytes(Path("a.vhdr").read_bytes().replace(b"=2000", b"=1e-320"))
    assert "rate (inf Hz)" in refusal("acquire a.vhdr", b"")
    make.probe("b.imec0.ap", noise(5, 2), rate=1e-300, firstSample=1e18)
    assert "rate (1e-300 Hz)" in refusal("acquire b.imec0.ap.bin", b"")
    make.OpenEphys("c").stream("rig", noise(8, 1), 10, np.arange(8))
    np.save("c/continuous/rig/sample_numbers.npy", [-1, -1, -1, -1, -np.inf] + [np.nan] * 3)
    assert "time stamps are damaged" in refusal("acquire c", b"")


def nwb_gzip():
    samples = noise(300001, 5)
    for dtype, storage in (("<i2", {"chunks": (70000, 2)}),
                           ("<i4", {"chunks": (999, 1), "shuffle": True}),
                           ("<f8", {"chunks": (50000, 8), "shuffle": True, "maxshape": (None, 8)})):
        with make.nwb("a.nwb") as file:
            make.nwb_series(file, "acquisition/raw", samples.astype(dtype), 1000, 0,
                            compression="gzip", compression_opts=1, **storage)
        assert_allclose(run("acquire a.nwb")["signal"].values, samples * 0.25)
        part = run("acquire a.nwb --from 60 --to 211")["signal"]
        assert_allclose(part.values, samples[60000:211000] * 0.25)
    for skipped in 1, 0:
        with make.nwb("b.nwb") as file:
            series = make.nwb_series(file, "acquisition/raw", samples[:90], 1000, 0,
                                     compression="gzip", chunks=(30, 5))
            series["data"].id.write_direct_chunk((30, 0), samples[30:60].tobytes(), skipped)
        if skipped:
            assert_allclose(run("acquire b.nwb")["signal"].values, samples[:90] * 0.25)
        else:
            assert "is damaged" in refusal("acquire b.nwb", b"")


def nwb_series():
    samples = noise(70001, 3)
    for dtype, storage in (("<i2", {}), (">u2", {}), ("<f4", {"chunks": (30000, 2)}),
                           ("<i2", {"chunks": (50000, 1)}),
                           ("<u2", {"compression": "gzip", "shuffle": True})):
        with make.nwb("a.nwb") as file:
            file["general/extracellular_ephys/electrodes/id"] = [10, 11, 12, 13]
            raw = make.nwb_series(file, "acquisition/raw", samples.astype(dtype), 1000, 2,
                                  **storage)
            raw["electrodes"], raw["channel_conversion"] = [3, 0, 1], [1, 2, 4]
            raw["data"].attrs["offset"] = -1e-3
            make.nwb_series(file, "processing/ecephys/LFP/slow", samples[:900, 0],
                            stamps=1e4 + np.r_[:500, 501:901] / 250)
        streams = run("acquire a.nwb")
        signal = streams["signal"]
        assert (signal.names, stretches(signal)) == (["13", "10", "11"], [(1, 2, 70001)])
        assert_allclose(signal.values, samples.astype(dtype) * [0.25, 0.5, 1] - 1000, 1e-9, 1e-9)
        chosen = run("acquire a.nwb --channels 11")["signal"]
        assert_array_equal(chosen.values, signal.values[:, 2:])
    assert sorted(streams) == ["processing/ecephys/LFP/slow", "signal"]
    slow = run("acquire a.nwb --stream lfp")["signal"]
    assert (slow.rate, stretches(slow)) == (250, [(1, 1e4, 500), (1, 10002.004, 400)])
    assert b"Secret" not in output("acquire a.nwb")
    assert "pipe" in refusal("acquire <(cat a.nwb)", b"")
    cut("a.nwb", 100)
    assert "cut short" in refusal("acquire a.nwb", b"")


def nwb_trials():
    columns = {"start_time": [0.5, np.nan], "choice": ["left", "é"], "arm": np.array([b"1", b"b"]),
               "won": [True, False], "tags": ["a", "b"], "licks": [0.1]}
    with make.nwb("a.nwb") as file:
        trials = file.create_group("intervals/trials")
        trials.update({**columns, "id": [0, 1], "tags_index": [2, 2], "licks_index": [0, 1]})
        trials.attrs["colnames"] = list(columns)
    expected = {"id": [0, 1], "start_time": [0.5, None], "choice": ["left", "é"], "arm": [1, "b"],
                "won": [1, 0], "tags": ["a, b", None]}
    assert warned("acquire a.nwb", "licks is not one value") == {"trials": expected}


def exports():
    recordings.nsx("a.ns2", [(3000, noise(2000, 3)), (90000, noise(1000, 3))])
    recordings.nev("a.nev", [digital(6000, 5), recordings.comment(7000, b"go")])
    Path("t.csv").write_text("cue_time,choice\n1,left\n1.5,\n")
    before = run("acquire a.ns2 t.csv")
    after = run("acquire a.ns2 t.csv | plot-export -s signal -o b.nwb && acquire b.nwb")
    assert (after["signal"].names, after["signal"].rate) == (before["signal"].names, 1000)
    assert stretches(after["signal"]) == stretches(before["signal"])
    assert_allclose(after["signal"].values, before["signal"].values, 1e-6)
    assert after["events"] == before["events"]
    assert after["trials"] == {"id": [0, 1], **before["trials"]}


def promises():
    """Each header promises terabytes, and acquire may have 500 MB."""
    def small(source):
        # A sanitizer reserves terabytes of addresses for itself.
        return f'[ "$PECK_SANITIZED" ] || ulimit -v 500000; acquire {source}'

    with open("a.npy", "wb") as file:
        np.lib.format.write_array_header_1_0(
            file, {"descr": "<f8", "fortran_order": False, "shape": (10**15, 2)})
        file.write(bytes(32))
    assert len(warned(small("a.npy --rate 1"), "holds 2")["signal"].values) == 2
    make.brainvision("b", noise(5, 2).astype("<i2"), planar=True, points=10**30)
    assert warned(small("b.vhdr"), "holds 0")["signal"].stretches == []
    make.probe("c.imec0.ap", noise(5, 2), fileSizeBytes=10**15)
    assert len(warned(small("c.imec0.ap.bin"), "holds 5")["signal"].values) == 5
    make.probe("c.imec0.ap", noise(5, 2), nSavedChans=10**12, snsSaveChanSubset=f"0:{10**12}")
    assert "nSavedChans" in refusal(small("c.imec0.ap.bin"), b"")
    Path("d.xdf").write_bytes(XDF_START + xdf_header(1, "amp", 10**12, 1, "int8"))
    assert "channel_count" in refusal(small("d.xdf"), b"")
    Path("d.xdf").write_bytes(XDF_START + xdf_header(1, "amp", 1, 1, "int8") + b"\x08" +
                              b"\x7f" * 8 + b"\3\0\1\0\0\0\x08" + b"\x7f" * 8 + b"\0\5")
    assert warned(small("d.xdf"), "cut short")["signal"].values.tolist() == [[5]]
    for chunks in (None, (100, 2)):
        with make.nwb("e.nwb") as file:
            make.nwb_series(file, "acquisition/raw", None, 1, shape=(10**12, 2), dtype="i2",
                            chunks=chunks)
        assert "lacks some" in refusal(small("e.nwb"), b"")


def long_recordings(count):
    """Sources with events, of `count` rows of 4 channels at 500 Hz."""
    samples = noise(count, 4).astype("<i2")
    samples[:, 3] = np.arange(count) // 1250 % 2
    half, numbers = count // 2, np.arange(count) + np.repeat([0, 500], count // 2)
    recordings.nsx("a.ns2", [(0, samples[:half]), (60 * (half + 500), samples[half:])], 60)
    recordings.nev("a.nev", [digital(tick, 1) for tick in range(0, 60 * count, 75000)])
    make.nsx_ptp("ptp.ns2", samples, EPOCH + 2 * 10**6 * numbers, 60)
    recordings.edf("a.edf", list(zip(["a", "b", "c", "Status"], samples.T)), count // 500)
    make.OpenEphys("oe").stream("rig", samples, 500, numbers).edges("rig", [1, -1], 500, [9, half])
    make.probe("a.imec0.ap", samples, 500)
    make.brainvision("a", samples, [f"Stimulus,S,{half}"], planar=True)
    np.save("a", samples)
    samples.tofile("bare")
    Path("a.xdf").write_bytes(XDF_START + xdf_header(1, "amp", 4, 500, "int16") + b"".join(
        xdf_samples(1, numbers[n:n + 5000] / 500, samples[n:n + 5000])
        for n in range(0, count, 5000)))
    with make.nwb("a.nwb") as file:
        make.nwb_series(file, "acquisition/raw", samples, 500, chunks=(1000, 4))
    return ["a.ns2", "ptp.ns2", "a.edf", "oe", "a.imec0.ap.bin", "a.vhdr", "a.npy --rate 500",
            "bare --raw int16 --rate 500 --channel-count 4", "a.nwb", "a.xdf"]


def time_ranges():
    sources = long_recordings(150000)
    output("acquire a.ns2 -o a.peck; plot-export -i a.peck -o a.csv")
    for source in (*sources, "a.peck", "a.csv --rate 500",
                   "<(cat bare) --raw int16 --rate 500 --channel-count 4"):
        whole = run(f"acquire {source}")
        for start, end in ((2.5, 5), (149.9991, 155.0011), (150.5, 1e9), (-1, 0.001)):
            part = run(f"acquire {source} --from {start} --to {end}")
            time = times(whole["signal"])
            kept = (time > start - 1e-9) & (time < end - 1e-9)
            assert_array_equal(part["signal"].values, whole["signal"].values[kept], source)
            assert_allclose(times(part["signal"]), time[kept], 0, 1e-9, err_msg=source)
            if "events" in whole:
                assert rows(part["events"], "time", "label") == [
                    row for row in rows(whole["events"], "time", "label") if start <= row[0] < end]
    for source in (*sources, "a.peck"):
        assert "--info" in refusal(f"acquire {source} --from 9000", b"")
    blocks = [f for f in frames(output("acquire a.peck --from 7")) if f["type"] == "samples"]
    assert (blocks[0]["origin"], blocks[0]["start"]) == (7, 0)


def bytes_read(command):
    """The shell is charged with what its finished children have read."""
    return int(re.search(rb"rchar: (\d+)", output(f"{command} >/dev/null; cat /proc/$$/io; :"))[1])


def seeking():
    for source in long_recordings(1000000):
        # XDF has no index, so its time stamps are always read.
        most = 1e6 + 1.2 * (source == "a.xdf") * os.path.getsize("a.xdf")
        assert bytes_read(f"acquire {source}") > most + 7e6, source
        assert bytes_read(f"acquire {source} --from 1500 --to 1501") < most, source
        assert bytes_read(f"acquire {source} --info") < most, source


def streams_by_rate():
    recordings.edf("a.edf", [("a", np.arange(40)), ("b", np.arange(40)), ("c", np.arange(8))], 4)
    output("acquire a.edf -o a.peck")
    for source in ("a.edf", "a.peck"):
        for wanted, expected in (("signal_2Hz", {"signal": 2}), ("signal", {"signal": 10}),
                                 ("signal_2Hz,signal", {"signal": 10, "signal_2Hz": 2})):
            streams = run(f"acquire {source} --stream {wanted} --from 1")
            assert {name: signal.rate for name, signal in streams.items()} == expected
            assert all(len(signal.values) == 3 * signal.rate for signal in streams.values())
        assert "signal_2Hz" in refusal(f"acquire {source} --stream x", b"")


def info():
    (make.OpenEphys("a").stream("rig", noise(30, 2), 10, np.r_[5:20, 30:45], names=["CH1", "ADC1"])
     .edges("rig", [1], 10, [7]))
    recordings.edf("b.edf", [("C3", np.arange(10))], 1)
    Path("t.csv").write_text("x,y\n1,2\n3,4\n")
    assert output("acquire --info a b.edf t.csv").decode().splitlines() == [
        "a", "  signal (rig): 2 channels of int16 at 10 Hz",
        "    30 samples from 0.5 to 4.5 s, with 1 gap", "    neural, uV: CH1",
        "    auxiliary, uV: ADC1", "  events: 1 row", "    columns: time, label, duration, source",
        "b.edf", "  signal: 1 channel of int16 at 10 Hz", "    10 samples from 0 to 1 s",
        "    neural, uV: C3", "t.csv", "  trials: 2 rows", "    columns: x, y"]


def check_public_events(kind, events, expected, streams):
    found = rows(events, "time", "label", "source")
    signal = streams["signal"]
    wanted = expected.get("events_synced", expected["events"])
    if kind == "openephys":
        found = [(time, f"/{label:+g}") for time, label, source in found if source != "message"]
    elif kind == "spikeglx":  # Neo times these from the first sample, and not on the signal's clock
        found = [(time - times(signal)[0], "XD0 ON" if label == 1 else "XD0 OFF")
                 for time, label, _ in found]
    elif kind == "brainvision":  # MNE drops the markers that follow the last sample
        found = [(time, f"{source}/" + ("" if label == source else label if isinstance(label, str)
                                        else f"{label:g}"))
                 for time, label, source in found if time <= times(signal)[-1]]
    else:
        found = [(time, label[:80]) for time, label, _ in found]
    assert len(found) == wanted["count"]
    for (time, label), (their_time, their_label) in zip(found, wanted["first3"]):
        assert_allclose(time, their_time, 1e-8, 1e-6)
        assert their_label.endswith(label)


def public_recordings():
    folder = Path(os.environ["PECK_DATA"]) / "recordings"
    checked = 0
    for expected in json.loads((folder / "expected.json").read_text())["files"]:
        path, kind = folder / expected["path"], expected["path"].split("/")[0]
        if kind in ("blackrock", "edf", "bdf", "csv"):  # check_acquire.py has these
            continue
        print(expected["path"])
        streams = run(f"acquire '{path}'" + (f" --rate {expected['fs']}" if kind == "npy" else ""))
        signal = streams["signal"]
        checked += 1
        if expected.get("companion"):
            continue
        assert len(signal.names) == expected.get("nSavedChans", expected["n_channels"])
        if kind == "xdf":
            assert_allclose(signal.rate, expected["effective_fs"], 0.004)
            assert_allclose(times(signal)[0], expected["first_timestamp_synced"], 0, 2e-5)
        else:
            assert signal.rate == expected["fs"]
            assert_allclose(times(signal)[0], expected.get("segment_start_s", [0])[0], 1e-8)
        values = signal.values[:, 0]
        if signal.names[0] == "XD0":  # Neo scales this digital word as if it were a voltage
            values = values * 5e6 / 32768
        assert [len(values)] == expected["samples"]
        assert_allclose([*values[:5], values.mean(), values.std()],
                        [*expected["first5"], expected["mean"], expected["sd"]], 1e-7, 1e-7)
        if kind in ("openephys", "spikeglx", "brainvision"):
            assert signal.names[0] == expected["first_channel"]
        events = streams.get("events", {"time": [], "label": [], "source": []})
        check_public_events(kind, events, expected, streams)
    assert checked >= 100


if __name__ == "__main__":
    globals()[sys.argv[1]]()
