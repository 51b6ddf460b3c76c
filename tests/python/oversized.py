"""oversized.py KIND SIZE: writes a stream in which one thing has, or claims, that size."""
import struct
import sys

import msgpack
import numpy as np

import peck_stream


def mark_with(value):
    """A stream with these bytes as the value of a key that readers do not know."""
    writer = peck_stream.Writer("trials").rows({"x": [1]})
    writer.put("mark", "trials", clock=1, time=0, unknown=None)
    writer.data[-1:] = value
    return writer.close()


def frame(size):
    empty = len(msgpack.packb(peck_stream.frames(mark_with(b"\xc0"))[3])) + 4
    return mark_with(msgpack.packb(bytes(size - empty)))


def batch(size):
    writer = peck_stream.Writer("trials").rows({"x": []})
    return writer.put("rows", "trials", count=size, data=[1]).close()


def streams(size):
    writer = peck_stream.Writer("0")
    for number in range(size):
        writer.rows({"x": []}, str(number))
    return writer.close()


def promise(marker):
    return lambda size: mark_with(struct.pack(">BI", marker, size))


KINDS = {
    "frame": frame, "batch": batch, "streams": streams,
    "array": promise(0xdd), "map": promise(0xdf), "binary": promise(0xc6), "text": promise(0xdb),
    "arrays": lambda size: mark_with(struct.pack(">BI", 0xdd, size) * 30),
    "values": lambda size: mark_with(msgpack.packb([None] * size)),
    "depth": lambda size: mark_with(b"\x91" * (size - 1) + b"\xc0"),
    "channels": lambda size: peck_stream.Writer().stretch(np.zeros((1, size), "<i2"), 1).close(),
    "columns": lambda size: peck_stream.Writer("trials").rows(
        {f"c{number}": [1] for number in range(size)}).close(),
}

if __name__ == "__main__":
    sys.stdout.buffer.write(KINDS[sys.argv[1]](int(sys.argv[2])))
