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


@dataclass
class Blocks:
    """A table with axes. Each column has the shape trials x axes, with 1 where it does not vary."""
    axes: dict  # the values of each
    columns: dict
    absent: np.ndarray

    def __getitem__(self, name):
        """A column at the full shape."""
        return np.broadcast_to(self.columns[name], self.absent.shape)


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


def _block_column(column, data, count, axes):
    along = [column["axis"]] if "axis" in column else column.get("along", [])
    shape = [count] + [len(axis["values"]) if a in along else 1 for a, axis in enumerate(axes)]
    size = int(np.prod(shape))
    if "axis" in column:
        values = np.array(axes[column["axis"]]["values"] * count, object)
    elif column.get("dtype") == "float32":
        values = np.frombuffer(data, "<f4")
    elif column.get("dtype") == "uint8":
        codes = np.frombuffer(data, "u1") if isinstance(data, bytes) else np.full(size, data)
        values = np.array(column["levels"], object)[codes]
    elif isinstance(data, bytes):
        values = np.frombuffer(data, "<f8")
    else:
        values = np.array(_cells(data, size), object)
    if values.dtype == object and not any(isinstance(x, str) for x in set(values)):
        values = values.astype(float)
    return values.reshape(shape)


def _blocks(declaration, rest):
    axes = declaration["axes"]
    shape = [len(axis["values"]) for axis in axes]
    batches = [frame for frame in rest if frame["type"] == "rows"]
    columns = {column["name"]: np.concatenate(
        [_block_column(column, frame["data"][c], frame["count"], axes) for frame in batches]
        or [np.empty([0, *shape])]) for c, column in enumerate(declaration["columns"])}
    absent = b"".join(frame.get("absent", bytes(frame["count"] * int(np.prod(shape))))
                      for frame in batches)
    return Blocks({axis["name"]: axis["values"] for axis in axes}, columns,
                  np.frombuffer(absent, "u1").reshape(-1, *shape) != 0)


def _table(declaration, rest):
    if declaration.get("axes"):
        found = _blocks(declaration, rest)
        return {name: [None if x != x else x for x in found[name][~found.absent].tolist()]
                for name in found.columns}
    table = {column["name"]: [] for column in declaration["columns"]}
    for frame in rest:
        if frame["type"] == "rows":
            for cells, column in zip(table.values(), frame["data"]):
                cells += _cells(column, frame["count"])
    return table


def read(data):
    """Each stream by name: a Signal, or a long table as a dict of lists with None for missing."""
    found = frames(data)
    assert found[-1]["type"] == "close", found[-1]
    streams = {}
    for frame in (frame for frame in found if "stream" in frame):
        streams.setdefault(frame["stream"], []).append(frame)
    readers = {"signal": _signal, "table": _table}
    return {name: readers[first["type"]](first, rest) for name, (first, *rest) in streams.items()}


def blocks(data, name=None):
    """A table with axes as NumPy arrays; by default, the stream's main output."""
    opening, *found = frames(data)
    assert found[-1]["type"] == "close", found[-1]
    first, *rest = (frame for frame in found if frame.get("stream") == (name or opening["main"]))
    return _blocks(first, rest)


def output(pipeline, data=b""):
    """The bytes that a shell pipeline writes, given `data` as its input."""
    return subprocess.run(["bash", "-o", "pipefail", "-c", pipeline], input=data, check=True,
                          stdout=subprocess.PIPE).stdout


def run(pipeline, data=b""):
    """The streams that a shell pipeline writes."""
    return read(output(pipeline, data))


class Writer:
    """Builds a stream in `data`. Frames go out in the order of the calls."""

    def __init__(self, main="signal", live=False, version=2):
        self.data = bytearray(msgpack.packb(
            {"peck": version, "type": "open", "main": main, "live": live, "stages": []}))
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

    def blocks(self, own, axes, measures, name="power", absent=None):
        """Adds trials with axes: their own columns, each axis's values, and arrays of the shape
        trials x axes. An array has size 1 on an axis that it does not vary along."""
        def describe(key, values):
            along = [a for a, axis in enumerate(axes.values()) if values.shape[a + 1] == len(axis)]
            dtype = "float32" if values.dtype == "float32" else "any"
            return {"name": key, "unit": "", "dtype": dtype, "along": along}

        def pack(values):
            if values.dtype in ("float32", "float64"):
                return values.tobytes()
            return [values.ravel().tolist(), np.arange(values.size, dtype="<u4").tobytes()]

        if name not in self.sequences:
            self.put("table", name,
                     axes=[{"name": key, "unit": "", "values": np.asarray(values, object).tolist()}
                           for key, values in axes.items()],
                     columns=[{"name": key, "unit": ""} for key in own]
                     + [{"name": key, "unit": "", "axis": a} for a, key in enumerate(axes)]
                     + [describe(key, values) for key, values in measures.items()])
        own = [np.asarray(cells, object).tolist() for cells in own.values()]
        for row in range(len(next(iter(measures.values())))):
            flags = {} if absent is None else {"absent": absent[row].astype("u1").tobytes()}
            self.put("rows", name, count=1, **flags,
                     data=[cells[row] for cells in own] + [None] * len(axes)
                     + [pack(values[row]) for values in measures.values()])
        return self

    def close(self):
        for name in list(self.sequences):
            self.put("end", name)
        return bytes(self.data + msgpack.packb({"type": "close"}))
