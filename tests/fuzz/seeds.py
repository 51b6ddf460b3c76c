"""The seeds of each fuzz target, from the programs and the writers that the tests use.

A function yields each seed. For a reader it writes a source in the current folder, and yields the
choices of options to read it with; the file to open is the one named in its decorator."""
import json
from pathlib import Path

import msgpack
import numpy as np

import peck_stream
import recordings
import rig_files
from recordings import noise

PART_MARK = b"\n--part--\n"
AS_SIGNAL, TIMED, WORDS, SHORT_BLOCKS, TWICE, LATIN, FOLLOW = (1 << bit for bit in range(7))
TARGETS = {}


def target(source=None):
    def register(function):
        TARGETS[function.__name__] = function, source
        return function
    return register


def streams():
    for dtype in "<i2", "<f4":
        writer = peck_stream.Writer()
        writer.stretch(noise(6, 2).astype(dtype), 100, block=4)
        writer.rows({"time": [0.01, 2], "label": ["cue", None]}, "events")
        writer.put("mark", "events", clock=1, time=3)
        writer.put("samples", "signal", clock=1, origin=0.0, start=6,
                   data=noise(2, 2).astype(dtype).tobytes(),
                   bad=[{"start": 6, "count": 1, "reason": "held", "channel": 1}])
        yield writer.stretch(noise(3, 2).astype(dtype), 100, origin=1, clock=2).close()
    yield peck_stream.output("simulate bandit --trials 3")
    yield (Path(__file__).parent.parent / "streams/2/axes.peck").read_bytes()
    yield peck_stream.output("simulate drift --trials 3 | derive x=nothing 2>&- || true")


@target()
def frames():
    return (stream + b"\x10" for stream in streams())


@target()
def resync():
    for stream in streams():
        packed = [b"\1D" + bytes(16) + msgpack.packb(frame) for frame in peck_stream.frames(stream)]
        yield PART_MARK.join(packed[:2] + packed[3:])


@target()
def plugin():
    block = {"channel_num": 1, "channel_name": "CH2", "num_samples": 2, "sample_rate": 30000.0}
    for kind, content, payload in ("data", block, bytes(8)), ("event", {"type": 3}, bytes(10)):
        header = {"message_num": 1, "type": kind, "data_size": len(payload),
                  "content": {"stream": "probe", "sample_num": 60, **content}}
        yield PART_MARK.join([kind.upper().encode() + b"\0", json.dumps(header).encode(), payload])


@target()
def expression():
    yield from (text.encode() for text in [
        "-x ^ 2 + 3 * (run - 1) / 4 % 5", "run & 1 | 2 == 3 and not x < 0 or x >= 1e-3",
        "label in ('left 12', \"a\", 3) and label like 'l*' and `x` != 2",
        "if(missing(x), coalesce(label, 0), round(x, 2)) when run > 1",
        "paste(word(label, 2), number(label), number_in(label), x)",
        "row() + previous(x) + cumsum(x) + cummean(run) + streak(label) + fill(x)",
        "min(abs(x), sign(x), sqrt(x), exp(x), log(x), log2(x), log10(x), floor(x), ceil(x))",
        "max(sin(x), cos(x), tan(x), atan(x), tanh(x), atanh(x))"])


@target()
def model():
    for path in sorted(Path(__file__).parents[2].glob("models/*.model")):
        yield path.read_bytes()
    yield (b"set kind = state\nset n = -1, 'a'\nparameter p[cue] in 0,inf ~ gamma(2, 1)\n"
           b"state s[cue, kind] = NA\nstate ~ categorical(coalesce(s, 1) ^ p)\ns[cue, state] *= 2")


@target()
def protocol():
    yield from (b"reversal", b"10x S1 R; 4x S1 P, S2 nothing", b"S2 S1 nothing;; 3 X lime p")


@target()
def option():
    yield from (b"12", b"-0.5,1e3", b"1.7976931348623157e308", b"a, b", b"two", b"#N/A",
                b"0.30000000000000004", b"tcp://localhost:5555", b"tcp://[::1]:1", b"ipc://rig",
                b"alpha=8,13", b"beta=gamma:1.2,5", b"decay=0.5", b"a-1_b-10.csv,a-1_b-2.csv")


@target()
def keys():
    key = b"0123456789" * 4
    yield b"secret " + key + b"\n" + PART_MARK + b"# rig\r\n public " + key + b"\n"


@target()
def report():
    yield b"<svg><text>1 # 2</text></svg>"
    yield peck_stream.output(
        "simulate drift --trials 2 | plot-export --title T --caption C --format html")


@target("a.peck")
def saved():
    for stream in streams():
        Path("a.peck").write_bytes(stream)
        yield from (0, TIMED, TWICE)


@target("sub-1_a.csv")
def csv():
    for text, choices in [
            (b'trial,choice,time\r\n1,"a ""b""\nc",0.5\r\n\r\n2,NA,1e3\r\n', TWICE),
            (b"\xef\xbb\xbfsep=;\nA title;;\nrt (ms);side;\n1.234,5;Zo\xc3\xa9;\n0,5;-;\n", 0),
            (b"# note\nx\ty\n1\tTRUE\n2\t\n", 0), (b"a  b\n1   2\n3 4\n", 0),
            (b"rat|n\nZo\xe9|1\n", LATIN), ("a,b\n1,2\n".encode("utf-16"), 0),
            (b"time,C3 (mV),C4\n0,1,2\n0.01,,4\n0.02,5,6\n", AS_SIGNAL),
            (b"Timestamp,LedState,G0\n" +
             b"".join(b"%d.5,%d,3\n" % (n, 9 + n % 2) for n in range(12)), 0),
            (b"led,F\n" + b"a,1\nb,2\n" * 6, AS_SIGNAL),
            (b"1,2\n3,4\n", AS_SIGNAL)]:
        Path("sub-1_a.csv").write_bytes(text)
        yield choices


@target("a.jsonl")
def json_lines():
    rows = [{"trial": 1, "choice": "é", "won": True}, {"trial": 2.5, "rt": None, "at": {"x": [1]}},
            {"table": "licks", "time": 0.5},
            {"trial": -1e-7, "choice": "a", "won": False, "rt": None, "at": 0}]
    Path("a.jsonl").write_text("\r\n".join(map(json.dumps, rows)) + "\n\n")
    yield from (0, TWICE)


EVENTS = [recordings.digital(30, 7), recordings.comment(60, b"cue"), recordings.spike(70, 7, 1),
          recordings.comment(90, "é".encode("utf-16-le"), 1), recordings.digital(5, 1, 129)]


@target("a.ns2")
def nsx():
    for major in 2, 3:
        packets = [(0, noise(5, 2)), (900, noise(4, 2)), (0, noise(1, 2))]
        recordings.nsx("a.ns2", packets, major=major, analog=[1])
        yield TIMED
        recordings.nev("a.nev", EVENTS, major)
        yield from (0, TWICE)
    rig_files.nsx_ptp("a.ns2", noise(6, 2), 10**6 * np.r_[1:4, 9:12])
    rig_files.nev_ptp("a.nev", EVENTS)
    yield 0
    recordings.nsx_21("a.ns2", noise(5, 2), [1, 129])
    recordings.nev("a.nev", EVENTS, nanovolts={1: 250})
    yield 0


@target("a.ns2")
def growing_nsx():
    for major in 2, 3:
        recordings.nsx("a.ns2", [(0, noise(5, 2)), (900, noise(4, 2))], major=major)
        yield FOLLOW
        recordings.nev("a.nev", EVENTS[:3], major)
        yield FOLLOW | TIMED
    recordings.nsx_21("a.ns2", noise(5, 2), [1, 129])
    yield FOLLOW


@target("a.nev")
def nev():
    for major in 2, 3:
        recordings.nev("a.nev", EVENTS, major, {1: 250})
        yield from (0, TIMED | TWICE)


@target("a.edf")
def edf():
    signals = [("C3", np.arange(8)), ("Status", np.arange(8) // 3), ("slow", np.arange(2))]
    notes = [b"+0\x14\x14\0+0.5\x151\x14cue\x14\0", b"+3\x14\x14\0"]
    for bdf in False, True:
        recordings.edf("a.edf", signals, 2, bdf=bdf, promised=-1)
        yield TWICE
        recordings.edf("a.edf", signals[:1], 2, bdf=bdf, variant="EDF+D", notes=notes)
        yield TIMED


@target("a.npy")
def npy():
    for array in noise(4, 2), np.asfortranarray(noise(4, 3), ">f8"), np.arange(5, dtype="u1"):
        np.save("a.npy", array)
        yield AS_SIGNAL
    for array in np.array([(1, "é", b"b")] * 2, "i2,U3,S2"), np.c_[np.arange(12) / 100,
                                                                   noise(12, 1)]:
        np.save("a.npy", array)
        yield 0
    peck_stream.output("simulate bandit --lfp --channels 2 --trials 2 | epoch --at outcome_time "
                       "--window 0,0.2 --every 0.1 | plot-export -o a.npy")
    yield 0


@target("a.vhdr")
def brainvision():
    markers = ["Stimulus,S  1,2,1,0", "New Segment,,4,1,0,20240101100000000000", "Comment,a\\1b,5"]
    for dtype, planar, choices in ("<i2", False, TWICE), (">u2", False, 0), ("<f4", True, TIMED):
        rig_files.brainvision("a", noise(8, 2).astype(dtype), markers, planar, points=8)
        yield choices


@target("structure.oebin")
def open_ephys():
    numbers = np.r_[5:9, 20:24]
    for old in False, True:
        (rig_files.OpenEphys(".", old)
         .stream("rig", noise(8, 2), 10, numbers, numbers / 10, ["CH1", "ADC1"])
         .stream("card", noise(8, 1), 20, 2 * numbers[0] + np.arange(8), 0.5 + np.arange(8) / 20)
         .edges("rig", [1, -1], 10, [6, 21], np.array([0.6, 2.1])))
        yield from (0, WORDS | TIMED)
    rig_files.OpenEphys(".").stream("rig", noise(8, 2), 10, numbers).messages("rig", ["a"], 10, [6])
    yield 0


@target("r_g0_t0.imec0.ap.meta")
def spikeglx():
    samples = np.c_[noise(12, 2), 64 * (np.arange(12) // 2 % 2)]
    rig_files.probe("r_g0_t0.imec0.ap", samples, 4, snsSaveChanSubset="0:1,2")
    yield from (0, TWICE)
    rig_files.probe("r_g0_t0.imec0.ap", samples, 4, imDatPrb_type=0, **{
        "~imroTbl": "(0,2)(0 0 0 500 250 1)(1 0 0 500 250 1)",
        "~snsChanMap": "(2,0,1)(AP0;0:0)(AP1;1:1)(SY0;2:2)"})
    rig_files.probe("r_g0_t1.imec0.ap", samples, 4, imDatPrb_type=0, firstSample=20)
    rig_files.card("r_g0_t0.nidq", samples, "1,0,1,1", 4, syncNiChan=6)
    yield from (0, WORDS | TIMED)


@target("a.xdf")
def xdf():
    for kind, dtype in ("float32", "<f4"), ("int16", "<i2"), ("int64", "<i8"):
        Path("a.xdf").write_bytes(b"".join([
            rig_files.XDF_START, rig_files.xdf_header(1, "eeg", 2, 10, kind, ["C3", "C4"]),
            rig_files.xdf_header(2, "cues", 1, 0, "string"), rig_files.xdf_offset(1, 1, 0.5),
            rig_files.xdf_samples(1, [1, None, None, 9], noise(4, 2).astype(dtype)),
            rig_files.XDF_BOUNDARY, rig_files.xdf_samples(2, [1.1, 1.2], ["go", "7"]),
            rig_files.xdf_offset(1, 6, 0.51), rig_files.xdf_offset(2, 6, -1)]))
        yield from (0, TIMED | TWICE)


@target("a.ppd")
def ppd():
    for version in 0.3, "1.1":
        rig_files.ppd("a.ppd", abs(noise(6, 4)), noise(6, 4) % 2, version=version, mode="pulsed")
        yield from (0, TIMED | WORDS)


@target("params.py")
def kilosort():
    rig_files.kilosort(".", [1, 5, 9], [0, 2, 2], 100)
    yield 0
    Path("cluster_group.tsv").write_text("cluster_id\tgroup\n0\tnoise\n2\tgood\n")
    yield TIMED
