"""Reads and writes peck streams for the tests, from peck-frames(5) and apart from the C code."""
import subprocess
from dataclasses import dataclass, field

import msgpack
import numpy as np


@dataclass
class Stretch:
    clock: int
    origin: float
    values: np.ndarray  # samples x channels, in the channels' units


@dataclass
class Signal:
    rate: float
    dtype: str
    channels: list
    stretches: list = field(default_factory=list)

    @property
    def names(self):
        return [channel["name"] for channel in self.channels]

    @property
    def values(self):
        return np.concatenate([stretch.values for stretch in self.stretches])


def frames(data):
    unpacker = msgpack.Unpacker(max_buffer_size=max(len(data), 1 << 20))
    unpacker.feed(data)
    return list(unpacker)


def _cells(column, count):
    if isinstance(column, bytes):
        return [None if x != x else x for x in np.frombuffer(column, "<f8").tolist()]
    if isinstance(column, list):
        return [column[0][code] for code in np.frombuffer(column[1], "<u4")]
    return [column] * count


def _signal(declaration, rest):
    signal = Signal(declaration["rate"], declaration["dtype"], declaration["channels"])
    gain, offset = (np.array([c[key] for c in signal.channels]) for key in ("gain", "offset"))
    blocks = []
    for frame in rest:
        if frame["type"] == "samples":
            blocks.append(frame)
        elif frame["type"] in ("gap", "end") and blocks:
            stored = np.frombuffer(b"".join(block["data"] for block in blocks), signal.dtype)
            origin = blocks[0]["origin"] + blocks[0]["start"] / signal.rate
            values = stored.reshape(-1, len(gain)) * gain + offset
            signal.stretches.append(Stretch(blocks[0]["clock"], origin, values))
            blocks = []
    return signal


def _table(declaration, rest):
    table = {column["name"]: [] for column in declaration["columns"]}
    for frame in rest:
        if frame["type"] == "rows":
            for cells, column in zip(table.values(), frame["data"]):
                cells += _cells(column, frame["count"])
    return table


def read(data):
    """Each stream by name: a Signal, or a table as a dict of lists with None for missing."""
    found = frames(data)
    assert found[-1]["type"] == "close", found[-1]
    streams = {}
    for frame in found[1:-1]:
        streams.setdefault(frame["stream"], []).append(frame)
    readers = {"signal": _signal, "table": _table}
    return {name: readers[first["type"]](first, rest) for name, (first, *rest) in streams.items()}


def output(pipeline, data=b""):
    """The bytes that a shell pipeline writes, given `data` as its input."""
    return subprocess.run(["bash", "-o", "pipefail", "-c", pipeline], input=data, check=True,
                          stdout=subprocess.PIPE).stdout


def run(pipeline, data=b""):
    """The streams that a shell pipeline writes."""
    return read(output(pipeline, data))


class Writer:
    """Builds a stream in `data`. Frames go out in the order of the calls."""

    def __init__(self, main="signal", live=False):
        self.data = bytearray(msgpack.packb(
            {"peck": 1, "type": "open", "main": main, "live": live, "stages": []}))
        self.sequences = {}

    def put(self, kind, stream, **fields):
        sequence = self.sequences[stream] = self.sequences.get(stream, -1) + 1
        self.data += msgpack.packb({"type": kind, "stream": stream, "seq": sequence, **fields})
        return self

    def stretch(self, samples, rate, origin=0.0, clock=1, name="signal", block=1000, auxiliary=()):
        """Adds samples x channels, in microvolts, after a gap if the signal has begun."""
        if name in self.sequences:
            self.put("gap", name, text="pause")
        else:
            channels = [{"name": f"ch{c + 1}", "unit": "uV", "gain": 1.0, "offset": 0.0,
                         "auxiliary": c in auxiliary} for c in range(samples.shape[1])]
            self.put("signal", name, rate=rate, dtype=samples.dtype.name, channels=channels)
        for start in range(0, len(samples), block):
            self.put("samples", name, clock=clock, origin=origin, start=start,
                     data=samples[start:start + block].tobytes())
        return self

    def rows(self, table, name="trials"):
        """Adds rows, given as a dict of columns."""
        if name not in self.sequences:
            self.put("table", name, columns=[{"name": key, "unit": ""} for key in table])
        columns = [np.asarray(cells, object).tolist() for cells in table.values()]
        codes = np.arange(len(columns[0]), dtype="<u4")
        if len(codes):
            data = [[cells, codes.tobytes()] for cells in columns]
            self.put("rows", name, count=len(codes), data=data)
        return self

    def close(self):
        for name in list(self.sequences):
            self.put("end", name)
        return bytes(self.data + msgpack.packb({"type": "close"}))
