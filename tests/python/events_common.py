"""What the checks of derive, trials and align share."""
import os
import select
import subprocess

import msgpack
import numpy as np

import peck_stream


def numbers(cells):
    """A column as floats, with NaN for missing."""
    return np.array(cells, float)


def attempt(command, data):
    """The finished process, whether or not it succeeded."""
    return subprocess.run(["bash", "-o", "pipefail", "-c", command], input=data,
                          capture_output=True)


def refusal(command, data):
    """The one line with which the command fails."""
    done = attempt(command, data)
    assert done.returncode == 1 and done.stderr.count(b"\n") == 1, done.stderr
    return done.stderr.decode()


class Live:
    """A filter that is fed a few frames at a time, through `writer`."""

    def __init__(self, *command):
        self.writer = peck_stream.Writer(live=True)
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                        bufsize=0)
        self.unpacker = msgpack.Unpacker()
        self.sent = 0
        self.trial_count = 0

    def settle(self):
        """Sends what has been written, and returns how many trials have come out by then.

        A last frame of another table, which the filter passes on, shows that it has caught up.
        """
        self.writer.rows({"n": [1]}, "probe")
        self.process.stdin.write(self.writer.data[self.sent:])
        self.sent = len(self.writer.data)
        while True:
            for frame in self.unpacker:
                if frame["type"] == "rows" and frame["stream"] == "probe":
                    return self.trial_count
                if frame["type"] == "rows" and frame["stream"] == "trials":
                    self.trial_count += frame["count"]
            assert select.select([self.process.stdout], [], [], 30)[0], "the filter is silent"
            data = os.read(self.process.stdout.fileno(), 1 << 16)
            assert data, "the filter has ended"
            self.unpacker.feed(data)

    def close(self):
        self.process.communicate(self.writer.close()[self.sent:], timeout=30)
        assert self.process.returncode == 0
