"""acquire on files that grow, and on JSON lines. The finished files are the reference."""
import json
import os
import signal
import socket
import stat
import struct
import subprocess
import time
from pathlib import Path

import numpy as np

import peck_stream
import recordings
from live_common import acquire, append, eventually, overwrite


def same_exports(replay, *pipelines):
    for pipeline in pipelines:
        live = peck_stream.output(f"<live.peck {pipeline}")
        assert live.count(b"\n") > 2
        assert live == peck_stream.output(f"acquire {replay} | {pipeline}"), pipeline


def grow_together(names, steps, seed=0):
    """Copies whole/NAME to NAME in pieces that are cut anywhere."""
    rng = np.random.default_rng(seed)
    contents = {name: Path("whole", name).read_bytes() for name in names}
    cuts = {name: [0, *sorted(rng.integers(0, len(data), steps - 1)), len(data)]
            for name, data in contents.items()}
    for step in range(steps):
        for name, data in contents.items():
            append(name, data[cuts[name][step]:cuts[name][step + 1]])
        time.sleep(0.004)


def cerebus_and_log():
    os.mkdir("whole")
    recordings.nsx("whole/day.ns2", [(90, recordings.noise(20000, 3))], promised=0)
    packets = [recordings.spike(tick) for tick in range(0, 600000, 900)]
    packets += [recordings.digital(30000 * s, s) for s in range(1, 19)]
    packets.sort(key=lambda packet: packet[0])
    packets.insert(200, recordings.comment(packets[199][0] - 1500, b"late"))
    recordings.nev("whole/day.nev", packets)
    Path("whole/day.csv").write_text("trial,choice,outcome_time\n" + "".join(
        f"{n},größer,{n + 0.25}\n" for n in range(1, 18)))
    with acquire("--follow", "day.csv", "day.nev", "day.ns2") as live:
        append("day.nev", b"")
        grow_together(["day.nev", "day.ns2", "day.csv"], 300)
        live.await_bytes(20000 * 6)
        live.await_rows(17)
        live.await_rows(19, "events")
        live.interrupt()
    same_exports("day.ns2 day.csv 2>/dev/null", "plot-export", "plot-export -t events",
                 "notch 50 | bandpower --at outcome_time --window 0,0.5 | plot-export")


def public_recordings():
    folder = Path(os.environ["PECK_DATA"], "recordings/blackrock")
    os.symlink(folder, "whole")
    for name in "pause_correct.ns2", "test.ns5", "l101210-001.ns2":
        nev = Path(name).with_suffix(".nev").name
        names = [nev, name] if (folder / nev).exists() else [name]
        whole = peck_stream.frames(peck_stream.output(f"acquire whole/{name}"))
        with acquire("--follow", name) as live:
            grow_together(names, 50)
            live.await_bytes(sum(len(f["data"]) for f in whole if f["type"] == "samples"))
            streams = live.interrupt()
        expected = peck_stream.run(f"acquire whole/{name}")
        assert streams.get("events") == expected.get("events")
        for found, wanted in zip(streams["signal"].stretches, expected["signal"].stretches,
                                 strict=True):
            assert found.origin == wanted.origin and np.array_equal(found.values, wanted.values)


def pauses():
    """As Central writes: a packet's count is filled in when it ends."""
    parts = [(0, recordings.noise(500, 4, 1)), (45000, recordings.noise(0, 4)),
             (45000, recordings.noise(700, 4, 2)), (66000, recordings.noise(300, 4, 3))]
    parts[0][1][0, 0] = 1  # the first byte looks like a packet's mark
    recordings.nsx("whole.ns2", parts)
    append("day.ns2", Path("whole.ns2").read_bytes()[:314 + 66 * 4])
    with acquire("--follow", "day.ns2") as live:
        written = 0
        for tick, samples in parts:
            start = os.path.getsize("day.ns2")
            append("day.ns2", struct.pack("<BII", 1, tick, 0) + samples.astype("<i2").tobytes())
            written += samples.size * 2
            live.await_bytes(written)
            overwrite("day.ns2", start + 5, struct.pack("<I", len(samples)))
        signal = live.interrupt()["signal"]
        assert live.gaps("signal") == ["pause"] and live.said == ""
    assert [(s.origin, len(s.values)) for s in signal.stretches] == [(0, 500), (1.5, 1000)]
    same_exports("whole.ns2", "plot-export")


def old_nsx():
    os.mkdir("whole")
    recordings.nsx_21("whole/day.ns2", recordings.noise(3000, 2), [1, 2])
    recordings.nev("whole/day.nev", [recordings.digital(9000 * n, n) for n in range(9)],
                   nanovolts={1: 250, 2: 1000})
    with acquire("--follow", "day.ns2") as live:
        grow_together(["day.nev", "day.ns2"], 60)
        live.await_bytes(3000 * 4)
        live.interrupt()
    same_exports("day.ns2", "plot-export", "plot-export -t events")


def clock_reset():
    packets = [(60000, recordings.noise(500, 2)), (0, recordings.noise(500, 2))]
    recordings.nsx("day.ns2", packets)
    with acquire("--follow", "day.ns2") as live:
        live.await_bytes(4000)
        assert [s.clock for s in live.interrupt()["signal"].stretches] == [1, 2]
    recordings.nev("day.nev", [recordings.digital(100, 1)])
    with acquire("--follow", "day.ns2") as live:
        live.ends(1)
        assert "clock was reset" in live.said


def partial_rows():
    samples = recordings.noise(100, 3).astype("<i2")
    append("day.bin", samples.tobytes()[:-1])
    append("day.csv", "a,b\n1,x\n2,y\n3,é".encode()[:-1])
    with acquire("--follow", "--raw", "int16", "--rate", "100", "--channel-count", "3",
                 "day.bin", "day.csv") as live:
        live.await_bytes(99 * 6)
        live.await_rows(2)
        streams = live.interrupt()
        assert "5 bytes of a row of 6" in live.said and "line 4 is unfinished" in live.said
    assert np.array_equal(streams["signal"].values, samples[:99])
    assert streams["trials"] == {"a": [1, 2], "b": ["x", "y"]}


def late_log():
    """The signal does not wait for a log that has no rows yet, or never has any."""
    append("day.bin", bytes(600))
    with acquire("--follow", "--raw", "int16", "--rate", "100", "--channel-count", "3",
                 "day.bin", "day.csv", "B=never.csv") as live:
        live.await_bytes(600)
        append("day.csv", b"a,b\n1,2\n")
        live.await_rows(1)
        assert live.interrupt()["trials"] == {"a": [1], "b": [2]}
        assert "never.csv gave nothing" in live.said


def early_change():
    """One letter of the first row changes, far from the end: in place, in a new copy, or in a long
    log just before Ctrl-C."""
    for count, replaced in (200, False), (200, True), (100000, False):
        text = "trial,choice\n0,left\n" + "1,right\n" * count
        Path("log.csv").write_text(text)
        with acquire("--follow", "log.csv") as live:
            live.await_rows(count + 1)
            if replaced:
                Path("new.csv").write_text(text.replace("left", "lift") + "2,left\n")
                os.replace("new.csv", "log.csv")
            else:
                overwrite("log.csv", text.index("left") + 1, b"i")
            if count > 200:
                live.process.send_signal(signal.SIGINT)
            live.ends(1)
            assert "has since been changed" in live.said
            assert sum(frame["count"] for frame in live.frames("rows", "trials")) == count + 1


def rewritten_log():
    def table(count, first=0):
        return "trial,reward\n" + "".join(f"{n},{n % 2}\n" for n in range(first, count))
    Path("log.csv").write_text(table(2))
    with acquire("--follow", "log.csv") as live:
        live.await_rows(2)
        with open("log.csv", "w") as file:
            time.sleep(0.1)
            file.write(table(4))
        live.await_rows(4)
        Path("new.csv").write_text(table(6))
        os.rename("new.csv", "log.csv")
        live.await_rows(6)
        assert live.interrupt()["trials"]["trial"] == list(range(6))
    with acquire("--follow", "log.csv") as live:
        live.await_rows(6)
        Path("log.csv").write_text(table(20, first=1))
        live.ends(1)
        assert "has since been changed" in live.said


ROWS = [{"trial": 1, "choice": "S+", "hit": True, "id": 12345678901234567, "at": [1, 2]},
        {"table": "events", "time": 0.5, "label": "cue"},
        {"choice": 'say "NaN"', "trial": 2, "hit": False, "id": float("nan"), "note": "new"}]
TRIALS = {"trial": [1, 2], "choice": ["S+", 'say "NaN"'], "hit": [1, 0],
          "id": ["12345678901234567", None], "at": ["[1,2]", None]}
LINES = [json.dumps(row).encode() + b"\n" for row in ROWS]


def json_file():
    Path("log.jsonl").write_bytes(b"\xef\xbb\xbf" + b"\r\n".join(LINES).rstrip())
    data = peck_stream.output("acquire log.jsonl")
    assert not peck_stream.frames(data)[0]["live"]
    assert peck_stream.read(data) == {"trials": {**TRIALS, "note": [None, "new"]},
                                      "events": {"time": [0.5], "label": ["cue"]}}


def json_values():
    """Lines that repeat the first one's keys are read by a short cut, which a space defeats."""
    rng = np.random.default_rng(0)
    numbers = rng.normal(size=200) * 10.0 ** rng.integers(-30, 30, 200)
    good = [*map(json.dumps, numbers.tolist()), "0", "-0", "-0.0", "1E+2", "999999999999999",
            "12345678901234567", "null", "true", "false", "NaN", '""', '"1.0"', '" a, b}"', '"NA"',
            r'"a\"b"', r'"\u00e9"', '"é"', "[1]"]
    bad = ["01", "+1", ".5", "1.", "1e", "-", "1e999", "nul", "truee", '"a', '"\t"', "1,", "1} {"]

    def read(values, space):
        lines = (f'{{"a"{space}: 1, "b": {value}}}\n' for value in ["0", *values])
        Path("log.jsonl").write_text("".join(lines))
        return subprocess.run(["acquire", "log.jsonl"], capture_output=True)

    quick, slow = (peck_stream.read(read(good, space).stdout)["trials"] for space in ("", " "))
    assert repr(quick) == repr(slow) and quick["b"][1:201] == numbers.tolist()
    assert quick["b"][213] == "a, b}"
    for value in bad:
        assert b"line 2: it is not one whole JSON object" in read([value], "").stderr, value


def json_pipe():
    with acquire(stdin=subprocess.PIPE) as live:
        os.write(live.process.stdin.fileno(), LINES[0] + LINES[1][:9])
        live.await_rows(1)
        os.write(live.process.stdin.fileno(), LINES[1][9:] + LINES[2] + b'{"trial": 3')
        live.await_rows(2)
        streams = live.interrupt()
        assert "'note' was not in the first row" in live.said and "line 4 is unfin" in live.said
    assert streams["trials"] == TRIALS and streams["events"]["label"] == ["cue"]
    assert streams["extras"] == {"table": ["trials"], "row": [2], "key": ["note"], "value": ["new"]}


def connect(family, address):
    client = socket.socket(family)
    eventually(lambda: client.connect_ex(address) == 0)
    return client


def json_socket():
    with acquire("json+ipc://task") as live:
        with connect(socket.AF_UNIX, "task") as task, connect(socket.AF_UNIX, "task") as other:
            assert stat.S_IMODE(os.stat("task").st_mode) == 0o600
            task.sendall(LINES[0] + LINES[2][:20])
            other.sendall(LINES[1])
            live.await_rows(1, "events")
            task.sendall(LINES[2][20:] + b'Traceback\n{"table": "empty"}\n')
            live.until(lambda: "lost line" in live.gaps("trials"))
        with connect(socket.AF_UNIX, "task") as stranger:
            stranger.sendall(b"POST / HTTP/1.1\r\n\r\n" + LINES[0])
            assert stranger.recv(1) == b""
        with connect(socket.AF_UNIX, "task") as restarted:
            restarted.sendall(b'{"trial": 3}')
        streams = live.interrupt()
    assert streams["trials"] == {key: [*cells, 3 if key == "trial" else None]
                                 for key, cells in TRIALS.items()}
    assert "empty" not in streams and not os.path.exists("task")


def json_order():
    """Far more is written at once than is read at once."""
    tables = np.random.default_rng(0).choice(["trials", "licks", "states"], 9000).tolist()
    rows = [{"n": n} if table == "trials" else {"table": table, "n": n}
            for n, table in enumerate(tables)]
    lines = "\n".join(map(json.dumps, rows)).encode()

    def assert_in_order(live):
        live.await_rows(tables.count(tables[-1]), tables[-1])
        streams = live.interrupt()
        assert tables == [frame["stream"] for frame in peck_stream.frames(live.data)
                          if frame["type"] == "rows" for _ in range(frame["count"])]
        for name in set(tables):
            assert streams[name]["n"] == [n for n, table in enumerate(tables) if table == name]

    with acquire("json+ipc://task") as live:
        with connect(socket.AF_UNIX, "task") as task:
            task.sendall(lines)
        assert_in_order(live)
    with acquire(stdin=subprocess.PIPE) as live:
        os.write(live.process.stdin.fileno(), lines + b"\n")
        assert_in_order(live)
    append("log.jsonl", lines + b"\n")
    with acquire("--follow", "log.jsonl") as live:
        assert_in_order(live)


def json_port():
    with acquire("json+tcp://localhost:5600", "--columns", "trial,note") as live:
        with connect(socket.AF_INET, ("127.0.0.1", 5600)) as task:
            task.sendall(b'{"trial": 1}\n{"trial": 2, "note": "x"}\n')
        assert live.interrupt()["trials"] == {"trial": [1, 2], "note": [None, "x"]}
    for host in "0.0.0.0", "192.0.2.1", "[::]":
        with acquire(f"json+tcp://{host}:5600") as live:
            live.ends(2)
            assert "only on localhost" in live.said
