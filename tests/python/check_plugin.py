"""acquire against a publisher that speaks as the ZMQ Interface plugin of Open Ephys does."""
import json
import signal
import struct
import subprocess
import time

import numpy as np
import zmq

import peck_stream
import rig_files
from live_common import acquire, assert_isolated

RATE = 30000.0
NAMES = {0: "CH1", 1: "CH2", 5: "CH6", 70: "ADC1"}


class Plugin:
    """XPUB behaves as PUB, and also tells when the reader has subscribed."""

    def __init__(self, names=NAMES):
        assert_isolated()
        self.names, self.number = names, 0
        self.socket = zmq.Context.instance().socket(zmq.XPUB)
        self.socket.linger, self.socket.rcvtimeo = 0, 30000
        self.socket.bind("tcp://127.0.0.1:5556")

    def await_reader(self):
        assert self.socket.recv() == b"\x01"

    def send(self, envelope, header, payload, lost=False):
        self.number = (self.number + 1 + 2**31) % 2**32 - 2**31
        header = {**header, "message_num": self.number, "data_size": len(payload),
                  "timestamp": int(time.time() * 1000)}
        if not lost:
            self.socket.send_multipart([envelope, json.dumps(header).encode(), payload])

    def ttl(self, sample, line, state, lost=False, word=0, node=100):
        content = {"stream": "probe", "source_node": node, "type": 3, "sample_num": sample}
        self.send(b"EVENT\0", {"type": "event", "content": content},
                  struct.pack("<BBQ", line, state, word), lost)

    def block(self, first, count, lost=()):
        values = samples(first, count, len(self.names))
        for place, (number, name) in enumerate(self.names.items()):
            content = {"stream": "probe", "channel_num": number, "num_samples": count,
                       "sample_num": first, "sample_rate": RATE}
            content.update({"channel_name": name} if name else {})
            self.send(b"DATA\0", {"type": "data", "content": content},
                      values[:, place].tobytes(), place in lost)


def samples(first, count, width=len(NAMES)):
    rows = np.arange(first, first + count)[:, None]
    return (100 * np.sin(rows / 50 + np.arange(width))).astype("<f4")


def assert_stretches(found, expected, width=len(NAMES)):
    assert [(s.clock, s.origin, len(s.values)) for s in found.stretches] == \
        [(clock, first / RATE, count) for clock, first, count in expected]
    for stretch, (_, first, count) in zip(found.stretches, expected):
        scale = [1e6 if name == "ADC1" else 1 for name in found.names]
        assert np.array_equal(stretch.values, samples(first, count, width) * np.float64(scale))


def late_join():
    plugin = Plugin()
    with acquire("openephys://localhost") as live:
        plugin.await_reader()
        plugin.number = 5000
        plugin.block(9000, 600, lost=(0, 1))
        first = 9600
        for count in 640, 1, 900, 640:
            plugin.ttl(first, 2, count % 2)
            plugin.send(b"EVENT\0", {"type": "spike", "spike": {"sample_num": first}}, bytes(160))
            plugin.block(first, count)
            first += count
        live.await_bytes(2181 * 16)
        streams = live.interrupt()
        assert live.said == "" and live.gaps("events") == []
    assert_stretches(streams["signal"], [(1, 9600, 2181)])
    assert [(c["name"], c["auxiliary"]) for c in streams["signal"].channels] == \
        [(name, name == "ADC1") for name in NAMES.values()]
    assert streams["events"] == {
        "time": [n / RATE for n in (9600, 10240, 10241, 11141)], "label": [-3, 3, -3, -3],
        "duration": [0] * 4, "source": ["probe"] * 4, "clock_id": [1] * 4}


def losses():
    plugin = Plugin()
    with acquire("openephys://127.0.0.1:5556") as live:
        plugin.await_reader()
        for n, lost in enumerate([(), (), (), (2,), (), (0, 1, 2, 3), (), (0,), ()]):
            plugin.block(100 * n, 100, lost)
        plugin.ttl(900, 0, 1, lost=True)
        plugin.block(900, 100)
        plugin.number = 0
        plugin.ttl(10, 0, 1)
        plugin.block(0, 100)
        live.await_bytes(800 * 16)
        streams = live.interrupt()
        assert live.gaps("signal") == ["lost samples"] * 3 + ["clock reset"]
        assert live.gaps("events") == ["lost messages"] * 4
    assert_stretches(streams["signal"],
                     [(1, 0, 300), (1, 400, 100), (1, 600, 100), (1, 800, 200), (2, 0, 100)])
    assert (streams["events"]["time"], streams["events"]["clock_id"]) == ([10 / RATE], [2])


def old_plugin_and_changed_channels():
    plugin = Plugin({2: "", 3: "", 4: ""})
    with acquire("openephys://localhost", "--channels", "CH5,CH3") as live:
        plugin.await_reader()
        for n in range(4):
            plugin.block(100 * n, 100)
        live.await_bytes(400 * 8)
        assert live.frames("samples", "signal")[0]["data"] == samples(0, 100)[:, [2, 0]].tobytes()
        del plugin.names[4]
        plugin.block(400, 100)
        plugin.block(500, 100)
        live.ends(1)
        assert "channels or rate have changed" in live.said


def like_its_recording():
    """The message number wraps in the middle, and two lines change together."""
    names = {0: "CH1", 1: "CH2", 2: "A1_AUX1"}
    plugin = Plugin(names)
    plugin.number = 2**31 - 10
    with acquire("openephys://localhost", "--words") as live:
        plugin.await_reader()
        for n in range(6):
            if n == 4:
                plugin.ttl(410, 0, 1, word=1)
                plugin.ttl(410, 2, 1, word=5)
                plugin.ttl(420, 0, 0, word=4)
                plugin.ttl(420, 0, 1, word=1, node=105)
            plugin.block(100 * n, 100)
        live.await_bytes(500 * 12)
        streams = live.interrupt()
        assert live.gaps("signal") == live.gaps("events") == []
    (rig_files.OpenEphys("a").stream("probe", np.ones((9, 3)), RATE, range(9),
                                     names=list(names.values()))
     .edges("probe", [1, 3, -1], RATE, [410, 410, 420]))
    recorded = peck_stream.run("acquire a --words")
    for ours, theirs in zip(streams["signal"].channels, recorded["signal"].channels):
        assert ours == {**theirs, "gain": theirs["gain"] / 0.25}
    for column in "time", "label", "source":
        assert streams["events"][column][:2] == recorded["events"][column]
    assert streams["events"]["source"][2:] == ["105.probe"]


def unnamed_channels():
    plugin = Plugin({0: "", 1: ""})
    for options in (), ("--columns", "CH1,AUX1"):
        with acquire("openephys://localhost", *options) as live:
            plugin.await_reader()
            for n in range(4):
                plugin.block(100 * n, 100)
            if options:
                live.await_bytes(800)
                assert [c["auxiliary"] for c in live.interrupt()["signal"].channels] == \
                    [False, True]
            else:
                live.ends(2)
                assert "sends no names" in live.said
                assert plugin.socket.recv() == b"\x00"


def another_publisher():
    plugin = Plugin()
    with acquire("openephys://localhost") as live:
        plugin.await_reader()
        plugin.socket.send(b"hello")
        live.ends(1)
        assert "not the ZMQ Interface plugin" in live.said


def stalled_reader():
    """Nothing reads the output while far more is sent than the plugin's 1000 messages."""
    plugin = Plugin({n: f"CH{n + 1}" for n in range(64)})
    plugin.socket.setsockopt(zmq.XPUB_NODROP, 1)
    plugin.socket.sndtimeo = 20000
    command = ["env", "--default-signal=INT", "acquire", "openephys://localhost"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            plugin.await_reader()
            for n in range(300):
                plugin.block(600 * n, 600)
            data = process.stdout.read(300 * 600 * 64 * 4)
            time.sleep(0.5)
            process.send_signal(signal.SIGINT)
            data += process.stdout.read()
        finally:
            process.kill()
    assert_stretches(peck_stream.read(data)["signal"], [(1, 0, 180000)], 64)
