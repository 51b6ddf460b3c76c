"""Runs acquire beside a test that plays the rig."""
import contextlib
import os
import signal
import subprocess
import time
from pathlib import Path

import peck_stream


def eventually(condition, patience=30):
    deadline = time.monotonic() + patience
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.01)


def assert_isolated():
    """Discovery must not reach a real network."""
    links = subprocess.check_output(["ip", "-brief", "link", "show", "up"], text=True)
    assert [line.split()[0] for line in links.splitlines()] == ["lo"], "not in a namespace"


class Running:
    def __init__(self, process, name):
        self.process, self.name = process, name

    @property
    def data(self):
        return Path(f"{self.name}.peck").read_bytes()

    @property
    def said(self):
        return Path(f"{self.name}.err").read_text()

    def frames(self, kind, stream):
        return [frame for frame in peck_stream.frames(self.data)
                if frame["type"] == kind and frame.get("stream") == stream]

    def gaps(self, stream):
        return [frame["text"] for frame in self.frames("gap", stream)]

    def until(self, condition):
        """Waits for something that must happen while the program still runs."""
        def holds():
            assert self.process.poll() is None, self.said
            return condition()
        eventually(holds)

    def await_rows(self, count, stream="trials"):
        self.until(lambda: sum(frame["count"] for frame in self.frames("rows", stream)) >= count)

    def await_bytes(self, count, stream="signal"):
        self.until(lambda: sum(len(f["data"]) for f in self.frames("samples", stream)) >= count)

    def ends(self, status=0):
        assert self.process.wait(30) == status, self.said

    def interrupt(self):
        """Ctrl-C. Returns the streams, which must be complete and live."""
        self.process.send_signal(signal.SIGINT)
        self.ends()
        subprocess.run(["frames", "--check", f"{self.name}.peck"], check=True)
        assert peck_stream.frames(self.data)[0]["live"]
        return peck_stream.read(self.data)


@contextlib.contextmanager
def acquire(*arguments, name="live", stdin=subprocess.DEVNULL):
    with open(f"{name}.peck", "wb") as out, open(f"{name}.err", "wb") as err:
        process = subprocess.Popen(["env", "--default-signal=INT", "acquire", *arguments],
                                   stdin=stdin, stdout=out, stderr=err)
    try:
        yield Running(process, name)
    finally:
        process.kill()
        process.wait()


def append(path, data):
    with open(path, "ab") as file:
        file.write(data)


def overwrite(path, offset, data):
    descriptor = os.open(path, os.O_WRONLY)
    os.pwrite(descriptor, data, offset)
    os.close(descriptor)
