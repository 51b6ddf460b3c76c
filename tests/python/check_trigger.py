"""trigger against stand-ins for a task. Ages are generous, since the machine may be busy."""
import contextlib
import json
import os
import signal
import socket
import subprocess
import time
import tty
from pathlib import Path

import msgpack

import peck_stream
from peck_socket import Sender

PATIENCE = 30


@contextlib.contextmanager
def running(pipeline):
    """A pipeline in a process group of its own, which reads what is written to it."""
    process = subprocess.Popen(["bash", "-o", "pipefail", "-c", pipeline], stdin=subprocess.PIPE,
                               bufsize=0, start_new_session=True)
    try:
        yield process
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)


def say(process, **row):
    process.stdin.write(json.dumps(row).encode() + b"\n")


def finish(process):
    """Ends the input, and returns the table `triggers` of record.peck."""
    process.stdin.close()
    assert process.wait(PATIENCE) == 0
    return peck_stream.read(Path("record.peck").read_bytes())["triggers"]


def await_text(path, text):
    deadline = time.monotonic() + PATIENCE
    while not (Path(path).exists() and text in Path(path).read_bytes()):
        assert time.monotonic() < deadline, (path, text)
        time.sleep(0.02)


def inbox():
    task = socket.socket(type=socket.SOCK_DGRAM)
    task.bind(("127.0.0.1", 0))
    task.settimeout(PATIENCE)
    return task, f"udp://:{task.getsockname()[1]}"


def is_empty(task):
    task.setblocking(False)
    with contextlib.suppress(BlockingIOError):
        return not task.recv(9999)
    return True


def loop(options):
    return f"acquire --follow | trigger --max-age 20 {options} -o record.peck"


def datagrams():
    task, target = inbox()
    with running(loop(f"--when 'x > 1' --to {target} --send time,label --refractory 2")) as process:
        for now, x in (1, 0), (2, 5), (3, 5), (4, 5), (9, 1):
            say(process, time=now, x=x, label='a "b"')
        record = finish(process)
    assert [task.recv(9999) for _ in range(2)] == [
        b'{"time":%d,"label":"a \\"b\\""}\n' % now for now in (2, 4)]
    assert is_empty(task)
    assert record["trigger_status"] == ["sent", "refractory", "sent"]
    assert record["x"] == [5] * 3 and all(0 < delay < 20 for delay in record["delay"])


def streams():
    for family, address in (socket.AF_INET, ("127.0.0.1", 0)), (socket.AF_UNIX, "task"):
        server = socket.socket(family)
        server.bind(address)
        server.settimeout(PATIENCE)
        target = "ipc://task" if address == "task" else f"tcp://:{server.getsockname()[1]}"
        Path("record.peck").unlink(missing_ok=True)
        with running(loop(f"--when 1 --to {target}")) as process:
            say(process, n=0)
            await_text("record.peck", b"undelivered")
            server.listen()
            for n in 1, 2:
                say(process, n=n)
                with server.accept()[0] as connection:
                    assert connection.recv(99) == b'{"n":%d}\n' % n
            assert finish(process)["trigger_status"] == ["undelivered", "sent", "sent"]
    ours, device = os.openpty()
    tty.setraw(ours)
    Path("record.peck").unlink()
    with running(loop(f"--when 1 --to {os.ttyname(device)} --baud 9600")) as process:
        say(process, n=7)
        assert os.read(ours, 99) == b'{"n":7}\n'
        assert finish(process)["trigger_status"] == ["sent"]


def old_data():
    task, target = inbox()
    trigger = f"trigger --when 1 --send n --max-age 1.5 --to {target}"

    def only_the_new_row_fires(add_row):
        await_text("record.peck", b"too_old")
        assert is_empty(task)
        task.settimeout(PATIENCE)
        add_row()
        assert task.recv(99) == b'{"n":3}\n'
        Path("record.peck").unlink()

    with running("acquire --follow -o ipc://rig --spool rig.peck") as rig:
        say(rig, n=1)
        say(rig, n=2)
        await_text("rig.peck", b"rows")
        time.sleep(1.6)
        with running(f"derive -i ipc://rig m=n | {trigger} -o record.peck"):
            only_the_new_row_fires(lambda: say(rig, n=3))

    with open("log.csv", "w", buffering=1) as log:
        log.write("n,m\n1,1\n2,1\n")
        with running(f"acquire --follow log.csv | {trigger} -o record.peck"):
            only_the_new_row_fires(lambda: log.write("3,1\n"))

    os.mkfifo("go")
    with running(f"acquire --follow | tee held.peck | cat go - | {trigger} -o record.peck") as held:
        say(held, n=1)
        await_text("held.peck", b"rows")
        time.sleep(1.6)
        Path("go").write_bytes(b"")
        only_the_new_row_fires(lambda: say(held, n=3))


def wrong_clock():
    """A sender with one row that is a minute old and one new."""
    for error in 3600, -3600:
        task, target = inbox()
        rig = Sender("tcp://127.0.0.1:*")
        address = rig.address.replace("127.0.0.1", "localhost")
        with running(f"trigger -i {address} --when 1 --max-age 20 --to {target} >/dev/null"):
            rig.expect(b"")
            now = time.time() + error
            rig.send(b"S", int(now * 1e6))
            stream = peck_stream.Writer("trials", live=True)
            for n, age in (1, 60), (2, 0):
                stream.data += msgpack.packb({"type": "arrival", "time": now - age})
                stream.rows({"n": [n]})
            rig.expect(b"R")
            rig.send(b"D", 0, bytes(stream.data))
            assert task.recv(99) == b'{"n":2}\n'


def latest():
    task, target = inbox()
    options = f"-t power --latest trials --when 'gamma > 1 && q > 0.5' --to {target}"
    rows = [dict(table="power", time=1, gamma=2), dict(time=1.5, q=0.9),
            dict(table="power", time=2, gamma=2), dict(table="power", time=3, gamma=0),
            dict(time=3.5, q=0.1), dict(time=5.5, q=0.7), dict(table="power", time=4, gamma=2),
            dict(table="power", time=6, gamma=3)]
    with running(f"acquire --follow | tee capture.peck | trigger --max-age 20 {options} "
                 "-o record.peck") as process:
        process.stdin.write("".join(json.dumps(row) + "\n" for row in rows).encode())
        live = finish(process)
    assert json.loads(task.recv(99)) == dict(time=2, gamma=2, trials_time=1.5, q=0.9)
    saved = peck_stream.run(f"trigger -i capture.peck {options}")["triggers"]
    for record in live, saved:
        assert (record["time"], record["q"]) == ([2, 6], [0.9, 0.7]), record
