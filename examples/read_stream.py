"""Reads a peck stream with the stock msgpack package, and prints what it holds.

    simulate bandit --lfp --trials 5 | python3 read_stream.py
    simulate bandit --lfp --trials 5 | epoch --at outcome_time --window 0,1 | python3 read_stream.py
"""
import math
import sys
from typing import Any

import msgpack
import numpy as np


def cells(column: Any, count: int) -> list[Any]:
    """One column of a batch, from any of its three forms."""
    if isinstance(column, bytes):  # numbers
        return np.frombuffer(column, "<f8").tolist()
    if isinstance(column, list):  # the distinct values, and a code for each row
        return [column[0][code] for code in np.frombuffer(column[1], "<u4")]
    return [column] * count  # one value in every row


def array(column: dict[str, Any], data: Any, count: int, axes: list[Any]) -> np.ndarray:
    """One column of a table with axes: an axis' values, or trials by the axes it varies along."""
    if "axis" in column:
        return np.array(axes[column["axis"]]["values"])
    shape = [count, *(len(axes[a]["values"]) for a in column.get("along", []))]
    if column.get("dtype") == "float32":
        return np.frombuffer(data, "<f4").reshape(shape)
    if column.get("dtype") == "uint8":  # codes, or one code for all
        codes = np.frombuffer(data, "u1") if isinstance(data, bytes) else [data] * math.prod(shape)
        return np.array(column["levels"])[codes].reshape(shape)
    return np.array(cells(data, math.prod(shape))).reshape(shape)


def arrays(table: dict[str, Any], batch: dict[str, Any]) -> dict[str, np.ndarray]:
    """Every column of a batch, and `absent`, which marks any cells that --where has left out."""
    found = {column["name"]: array(column, data, batch["count"], table["axes"])
             for column, data in zip(table["columns"], batch["data"])}
    if "absent" in batch:
        shape = [batch["count"], *(len(axis["values"]) for axis in table["axes"])]
        found["absent"] = np.frombuffer(batch["absent"], "u1").reshape(shape) != 0
    return found


declared: dict[str, Any] = {}
for frame in msgpack.Unpacker(sys.stdin.buffer):
    if frame["type"] in ("signal", "table"):
        declared[frame["stream"]] = frame
    elif frame["type"] == "samples":
        signal = declared[frame["stream"]]
        stored = np.frombuffer(frame["data"], signal["dtype"]).reshape(-1, len(signal["channels"]))
        values = stored * [c["gain"] for c in signal["channels"]]
        values += [c["offset"] for c in signal["channels"]]
        print(frame["stream"], frame["origin"] + frame["start"] / signal["rate"], values[0, 0])
    elif frame["type"] == "rows" and "axes" in declared[frame["stream"]]:
        for name, block in arrays(declared[frame["stream"]], frame).items():
            print(frame["stream"], name, block.shape, block.flat[-1])
    elif frame["type"] == "rows":
        names = [column["name"] for column in declared[frame["stream"]]["columns"]]
        for row in zip(*(cells(column, frame["count"]) for column in frame["data"])):
            print(frame["stream"], dict(zip(names, row)))
    elif frame["type"] == "error":
        sys.exit(frame["text"])
    elif frame["type"] == "close":
        break
else:
    sys.exit("the stream is truncated")
