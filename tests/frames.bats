#!/usr/bin/env bats

load common

# Two stretches of a signal on two clocks, and a table in two batches.
known_stream() {
    "$PYTHON" - <<'END' >known.peck
import sys, numpy as np, peck_stream
samples = np.arange(1, 7501, dtype="int16").reshape(-1, 3)
writer = peck_stream.Writer().rows({"cue": ["a", "b"], "reward": [1, 0]})
writer.stretch(samples, 500, origin=2, auxiliary=[2]).rows({"cue": ["c"], "reward": [None]})
sys.stdout.buffer.write(writer.stretch(samples[:250], 500, origin=1, clock=2).close())
END
}

@test "the summary gives streams, rates, rows and gaps" {
    known_stream
    frames known.peck >summary
    diff summary - <<END
stream: 13 frames, $(stat -c %s known.peck) bytes, main output signal
table trials: 3 rows, 0 gaps
  columns: cue, reward
signal signal: 3 channels of int16 at 500 Hz, 2750 samples, 1 gap
  time: 5.5 s in all, from 2.000000 s to 1.500000 s, on 2 clocks
  neural: ch1, ch2
  auxiliary: ch3
  gap at 7.000000 s: pause
END
    frames <known.peck | cmp - summary
    frames -i known.peck | cmp - summary
}

@test "the summary gives the commands that made the stream" {
    simulate bandit --trials 3 | derive 'a=reward + 1' | frames >summary
    grep -F '  $ simulate bandit --trials 3  # peck' summary
    grep -F "  | derive 'a=reward + 1'  # peck" summary
}

@test "--list gives the offset and kind of every frame" {
    known_stream
    frames --list known.peck >list
    "$PYTHON" - <<'END'
import msgpack
unpacker = msgpack.Unpacker(open("known.peck", "rb"))
for line in open("list"):
    offset, frame = unpacker.tell(), unpacker.unpack()
    assert line.split()[:3] == [str(offset), frame["type"], frame.get("stream", "-")], line
assert frame["type"] == "close"
END
    grep "500 samples from 6.000000 s on clock 1" list
}

@test "a stream's text cannot steer the terminal" {
    "$PYTHON" -c 'import sys, peck_stream
sys.stdout.buffer.write(peck_stream.Writer().rows({"a\x1b[2J\nb": [1]}).close())' | frames >summary
    grep -F 'columns: a?[2J?b' summary
}

@test "--check is silent on a sound stream, and names what is wrong with another" {
    known_stream
    run -0 frames --check known.peck
    [ -z "$output" ]
    refuses 1 "truncated" "head -c -1 known.peck | frames --check"
    refuses 1 "goes on after" "cat known.peck known.peck | frames --check"
    refuses 1 "not a peck stream" "echo trial,choice | frames --check"
    refuses 1 "is empty" "frames --check /dev/null"
    "$PYTHON" -c 'import sys, peck_stream
writer = peck_stream.Writer().rows({"a": [1]}).put("rows", "trials", count=2, data=[bytes(8)])
sys.stdout.buffer.write(writer.close())' >short.peck
    refuses 1 "'data' is absent or wrong" "frames --check short.peck"
}

@test "a cut stream is still summarised, and fails" {
    known_stream
    run -1 bash -c "head -c 8000 known.peck | frames"
    [[ $output = *"1000 samples"*truncated* ]]
}

@test "-o copies a stream exactly, and leaves nothing of a cut one" {
    simulate bandit --trials 3 --lfp -o sent.peck
    run -0 frames sent.peck -o copy.peck
    [ -z "$output" ]
    cmp sent.peck copy.peck
    frames --list sent.peck -o - 2>list | cmp - sent.peck
    grep close list
    refuses 1 truncated "head -c 9999 sent.peck | frames -o cut.peck"
    [ ! -e cut.peck ]
    refuses 2 "also an input" "frames --recover sent.peck -o sent.peck"
}

@test "--recover keeps every whole frame, wherever the cut falls" {
    known_stream
    "$PYTHON" - <<'END'
import peck_stream
from peck_stream import frames, output, read
def samples(streams):
    stretches = streams["signal"].stretches if "signal" in streams else []
    return [(s.clock, s.origin, s.values.tobytes()) for s in stretches]
data = open("known.peck", "rb").read()
for size in [*range(60, 700, 23), *range(700, len(data), 997), len(data) - 1, len(data)]:
    recovered = output("frames --recover 2>/dev/null", data[:size])
    output("frames --check", recovered)
    writer = peck_stream.Writer()
    for frame in frames(data[:size])[1:]:
        if frame["type"] not in ("end", "close"):
            del frame["seq"]
            writer.put(frame.pop("type"), **frame)
    got, expected = read(recovered), read(writer.close())
    assert got.get("trials") == expected.get("trials"), size
    assert samples(got) == samples(expected), size
END
}

@test "--recover warns, leaves its input alone, and takes no unwritten sectors for samples" {
    known_stream
    { head -c 10240 known.peck && head -c 8192 /dev/zero; } >crashed.peck
    cp crashed.peck before
    refuses 0 "warning: kept the first [0-9]+ bytes; .*zeros" "frames --recover crashed.peck -o saved.peck"
    cmp crashed.peck before
    frames saved.peck | grep "500 Hz, 1000 samples"
    frames --recover <crashed.peck | frames | grep "500 Hz, 1000 samples"
}

@test "options that do not go together are refused" {
    refuses 2 "only one of" "frames --list --check"
    refuses 2 "one stream" "frames a.peck -i b.peck"
    refuses 2 "reads no stream" "frames --keygen rig a.peck"
    refuses 2 "give -o as well" "frames a.peck --tap ipc://tap"
}

@test "any flipped bit in a saved stream is noticed, and what comes before it is recovered" {
    simulate bandit --trials 4 --lfp --channels 4 >day.peck
    "$PYTHON" - <<'END'
import random, subprocess, zlib
import msgpack
import peck_stream
data = open("day.peck", "rb").read()
unpacker = msgpack.Unpacker()
unpacker.feed(data)
start = covered = checks = 0
for frame in unpacker:
    if frame["type"] == "check":
        assert (frame["size"], frame["crc"]) == (start - covered, zlib.crc32(data[covered:start]))
        covered, checks = unpacker.tell(), checks + 1
    start = unpacker.tell()
assert checks > 3 and covered > len(data) - 20

def flip(byte, bit):
    open("bad.peck", "wb").write(data[:byte] + bytes([data[byte] ^ 1 << bit]) + data[byte + 1:])

rng = random.Random(1)
for byte in [*range(200), *range(len(data) - 60, len(data)), *rng.sample(range(len(data)), 60)]:
    flip(byte, rng.randrange(8))
    assert subprocess.run(["frames", "--check", "bad.peck"], capture_output=True).returncode == 1, byte
flip(len(data) * 2 // 3, 0)
whole, part = peck_stream.read(data)["signal"].values, peck_stream.run("frames --recover bad.peck")["signal"].values
assert len(whole) // 3 < len(part) < len(whole) * 2 // 3 and (part == whole[:len(part)]).all()
END
    refuses 1 "damaged between bytes .* frames --recover" "notch 50 -i bad.peck"
    refuses 1 "save it to a file" "cat bad.peck | frames --recover"
    refuses 1 "truncated.*frames --recover" "head -c 99999 day.peck | notch 50"
}
