"""Spikes, photometry and joined files: `check_sources.py NAME` runs one in the current folder."""
import os
import sys
from pathlib import Path

import h5py
import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

import recordings
import rig_files as make
from check_acquire import stretches, warned
from check_formats import rows
from check_pitfalls import invalid_rows, neural
from events_common import attempt, refusal
from peck_stream import output, run
from recordings import digital, noise, spike


def nwb_units():
    rng = np.random.default_rng(0)
    trains = [np.sort(rng.exponential(100, count)).round(3) for count in (30000, 0, 5, 9000)]
    ids = [3, 5, 8, 13]
    with make.nwb("a.nwb") as file:
        make.nwb_series(file, "acquisition/raw", noise(9, 1), 10)
        make.nwb_units(file, ids, trains, quality=["good", "mua", "good", "good"])
    every, neurons = np.concatenate(trains), np.repeat(ids, list(map(len, trains)))
    order = np.argsort(every, kind="stable")
    streams = run("acquire a.nwb")
    assert streams["spikes"] == {"time": every[order].tolist(), "neuron": neurons[order].tolist()}
    assert streams["neurons"] == {"neuron": ids, "quality": ["good", "mua", "good", "good"]}
    assert sorted(run("acquire a.nwb --stream raw")) == ["signal"]
    part = run("acquire a.nwb --stream spikes --from 10 --to 20")
    assert "signal" not in part
    assert part["spikes"]["time"] == sorted(every[(every >= 10) & (every < 20)])
    output("acquire a.nwb | plot-export -t spikes -o b.nwb")
    assert run("acquire b.nwb")["spikes"]["time"] == streams["spikes"]["time"]


def nev_units():
    packets = [spike(3000, 7, 1), spike(2400, 7, 2), spike(3300, 7, 0), spike(3600, 9, 255),
               digital(4500, 1), spike(60000, 96, 1), spike(300, 7, 1)]
    recordings.nev("a.nev", packets)
    expected = {"time": [0.08, 0.1, 2, 0.01], "clock_id": [1, 1, 1, 2],
                "neuron": ["chan7_unit2", "chan7_unit1", "chan96_unit1", "chan7_unit1"]}
    assert run("acquire a.nev")["spikes"] == expected
    assert output("acquire a.nev | plot-export").startswith(b"time,label")
    assert output("acquire a.nev --stream spikes | plot-export").startswith(b"time,neuron")
    recordings.nsx("a.ns2", [(0, noise(3000, 1)), (0, noise(100, 1))])
    assert run("acquire a.ns2")["spikes"] == expected
    assert sorted(run("acquire a.ns2 --stream spikes")) == ["events", "spikes"]
    recordings.nev("b.nev", packets[2:5])
    assert sorted(run("acquire b.nev")) == ["events"]


def kilosort():
    samples, clusters = np.arange(0, 60000, 3), np.arange(20000) % 4
    make.kilosort("r_g0/sorted", samples, clusters, 30000)
    assert run("acquire r_g0/sorted") == \
        {"spikes": {"time": list(samples / 30000), "neuron": list(clusters)}}
    Path("r_g0/sorted/cluster_group.tsv").write_text(
        "cluster_id\tgroup\n0\tgood\n2\tnoise\n3\tmua\n")
    kept = samples[clusters != 2]
    for source in "r_g0/sorted", "r_g0/sorted/spike_times.npy", "r_g0/sorted/params.py":
        streams = run(f"acquire {source} --from 1")
        assert streams["spikes"]["time"] == list(kept[kept >= 30000] / 30000)
        assert streams["neurons"] == {"neuron": [0, 2, 3], "group": ["good", "noise", "mua"]}
    for trigger, first in enumerate([90000, 300000]):
        make.probe(f"r_g0/r_g0_t{trigger}.imec0.ap", noise(30000, 2), 30000, firstSample=first)
        make.probe(f"r_g0/r_g0_t{trigger}.imec0.lf", noise(2500, 2), 2500, firstSample=first // 12)
    assert "spikes" not in run("acquire r_g0")
    Path("t.csv").write_text("cue_time\n3.5\n")
    for options in "", "--stream lf":
        streams = run(f"acquire r_g0 r_g0/sorted t.csv {options}")
        assert_allclose(streams["spikes"]["time"], kept / 30000 + np.where(kept < 30000, 3, 9))
        assert streams["trials"] == {"cue_time": [3.5]}
    np.save("r_g0/sorted/spike_clusters.npy", clusters[1:])
    assert "holds 19999" in refusal("acquire r_g0/sorted", b"")


def ppd():
    analog = np.abs(noise(70000, 6))
    lines = np.zeros_like(analog)
    lines[100:105, 0], lines[105:, 1:3] = 1, 1
    edges = [(100 / 130, 1), (105 / 130, -1), (105 / 130, 2)]
    make.ppd("a.ppd", analog[:, :2], lines[:, :2], version=0.2, volts_per_division=[1e-4, 2e-4])
    for command in "acquire a.ppd", "cat a.ppd | acquire --block 37", "acquire .":
        streams = run(command)
        assert (streams["signal"].rate, neural(streams["signal"])) == \
            (130, ["analog_1", "analog_2"])
        assert_allclose(streams["signal"].values, analog[:, :2] * [100, 200])
        assert rows(streams["events"], "time", "label") == edges
    assert b"Secret" not in output("acquire a.ppd")
    keys = {"mode": "3EX_2EM_pulsed", "n_analog_signals": 3, "n_digital_signals": 1}
    make.ppd("b.ppd", analog[:, :3], lines[:, :3], version="1.0.2", **keys)
    assert_allclose(run("acquire b.ppd")["signal"].values, analog[:, :3] * 100)
    make.ppd("b.ppd", analog, lines, version="1.1.0", **keys)
    streams = run("acquire b.ppd")
    assert_allclose(streams["signal"].values, (analog[:, ::2] - analog[:, 1::2]) * 100)
    assert rows(streams["events"], "time", "label") == edges[:2]
    assert "inside its header" in refusal("head -c 50 b.ppd | acquire", b"")


def public_photometry():
    streams = run(f"acquire '{os.environ['PECK_DATA']}'/recordings/photometry/m53*.ppd")
    assert streams["signal"].values.shape == (705249, 2)
    assert_allclose(streams["signal"].values.mean(0), [1.47805e6, 1.44915e6], atol=5)
    assert streams["events"]["label"].count(1) == 137


def alternating_lights():
    def write(header, lines):
        Path("a.csv").write_text("\n".join([header, *(",".join(map(str, line)) for line in lines)]))

    levels = {1: 0.02, 2: 0.05, 7: 9}
    states = [7] + [1, 2] * 200
    frames = [(n, round(100 + n / 40, 6), state + 512 * (n >= 300), levels[state],
               2 * levels[state])
              for n, state in enumerate(states)]
    write("FrameCounter,Timestamp,LedState,Region0G,Region1G", frames)
    for options in "", "--rate 40", "--rate 20":
        streams = run(f"acquire a.csv {options}")
        signal = streams["signal"]
        assert signal.names == ["Region0G_415", "Region0G_470", "Region1G_415", "Region1G_470"]
        assert (signal.rate, stretches(signal)) == (20, [(1, 100.025, 200)])
        assert_array_equal(signal.values, [[0.02, 0.05, 0.04, 0.1]] * 200)
        assert rows(streams["events"], "time", "label") == [(107.5, 7)]
    assert b"40 rows a second" in attempt("acquire a.csv --rate 30", b"").stderr
    # A lost frame must not swap the lights, and two must not pair those of different turns.
    write("Frame Counter,Timestamp,Flags,Region0G,Region1G", frames[:102] + frames[103:202] +
          frames[204:])
    signal = warned("acquire a.csv --channels Region0G_470", "no whole turn")["signal"]
    assert stretches(signal) == [(1, 100.025, 50), (1, 102.575, 49), (1, 105.125, 98)]
    assert set(signal.values[:, 0]) == {0.05}
    write("led,F", [("blue", 1), ("violet", 2), ("lime", 3)] * 10)
    signal = run("acquire a.csv --rate 30")["signal"]
    assert (signal.rate, signal.names) == (10, ["F_blue", "F_violet", "F_lime"])
    write("light,F", [(0, 1)] * 20 + [(1, 2)] * 20)
    assert run("acquire a.csv --rate 30")["signal"].names == ["light", "F"]


def nwb_time_series():
    def add(file, path, data, unit, **timing):
        series = make.nwb_series(file, path, data, **timing)
        series.attrs["neurodata_type"] = "TimeSeries"
        series["data"].attrs.update(unit=unit, conversion=2)

    green, control = noise(50000, 1).astype("<f4"), noise(50000, 2, 1).astype("<i2")
    with make.nwb("a.nwb") as file:
        add(file, "acquisition/green", green[:, 0], "F", rate=100, start=5.0, chunks=(7000,),
            compression="gzip")
        add(file, "acquisition/isosbestic", control, "n.a.", rate=100, start=5.0)
        add(file, "processing/behavior/speed", green[:90], "cm/s", stamps=np.arange(90) / 30)
        add(file, "processing/behavior/events/licks", [1, 1], "n/a", stamps=[0.5, 7.25])
        file["processing/behavior/events"].attrs["neurodata_type"] = "BehavioralEvents"
    streams = run("acquire a.nwb")
    signal = streams["signal"]
    assert neural(signal) == ["green", "isosbestic_1", "isosbestic_2"]
    assert (stretches(signal), signal.channels[0]["unit"]) == ([(1, 5, 50000)], "F")
    assert_array_equal(signal.values, 2.0 * np.c_[green, control])
    assert streams["processing/behavior/speed"].rate == 30
    assert rows(streams["events"], "time", "source") == [(0.5, "licks"), (7.25, "licks")]
    part = run("acquire a.nwb --channels isosbestic_2,green --from 100")["signal"]
    assert_array_equal(part.values, signal.values[9500:, [2, 0]])
    assert run("acquire a.nwb --stream green")["signal"].names == ["green"]
    with h5py.File("a.nwb", "a") as file:
        make.nwb_series(file, "acquisition/raw", control[:, :1], 100, 5.0)
    assert run("acquire a.nwb")["signal"].names == ["ch1"]


def joined_files():
    samples = noise(150001, 3).astype("<i2")
    np.save("ca1.npy", samples[:, 0])
    np.save("ec3.npy", samples[:, 1].astype("<f4"))
    np.save("both.npy", samples[:, 1:])
    Path("t.csv").write_text("cue_time\n1\n")
    for options in "", "--block 37":
        streams = run(f"acquire --join --rate 1250 --gain 2 ca1.npy t.csv ec3.npy {options}")
        assert (streams["signal"].names, streams["trials"]) == (["ca1", "ec3"], {"cue_time": [1]})
        assert_array_equal(streams["signal"].values, 2.0 * samples[:, :2])
    part = run("acquire --join --rate 1000 ca1.npy both.npy --channels both_ch2,ca1 "
               "--from 9 --to 99")["signal"]
    assert (part.dtype, stretches(part)) == ("int16", [(1, 9, 90000)])
    assert_array_equal(part.values, samples[9000:99000, [2, 0]])
    for c in 0, 1:
        samples[:, c].tofile(f"amp-{c}.dat")
        np.savetxt(f"{c}.csv", samples[:999, c], header=f"wire{c}", comments="")
    signal = run("acquire --join --raw int16 --rate 1000 --columns a,b amp-*.dat")["signal"]
    assert signal.names == ["a", "b"] and np.array_equal(signal.values, samples[:, :2])
    streams = run("acquire --join --rate 1000 0.csv 1.csv t.csv")
    assert streams["signal"].names == ["wire0", "wire1"] and "trials" in streams
    np.save("short.npy", samples[:1000, 0])
    assert "short.npy ends at 1 s" in refusal("acquire --join --rate 1000 ca1.npy short.npy", b"")


def joined_recordings():
    samples = noise(3000, 2).astype("<i2")
    for name, c in ("a", 0), ("b", 1):
        make.brainvision(name, samples[:, c:c + 1], [
            "Stimulus,S  1,11,1,0", "New Segment,,1001,1,0",
            f"{'Bad Interval' if c else 'Comment'},,1501,1,0"])
    streams = run("acquire --join a.vhdr b.vhdr")
    assert (streams["signal"].names, stretches(streams["signal"])) == \
        (["a", "b"], [(1, 0, 1000), (1, 2, 2000)])
    assert streams["events"]["label"] == ["S  1", "New Segment", "Comment", "Bad Interval"]
    assert invalid_rows("acquire --join a.vhdr b.vhdr") == {(1, 3000)}
    recordings.nsx("c.ns2", [(600, samples)], 60)
    assert "0.02 s where" in refusal("acquire --join a.vhdr c.ns2", b"")
    recordings.nsx("c.ns2", [(0, samples)])
    assert "1000 Hz" in refusal("acquire --join a.vhdr c.ns2", b"")


if __name__ == "__main__":
    globals()[sys.argv[1]]()
