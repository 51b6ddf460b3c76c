"""Reads a peck stream with the stock msgpack package, and prints what it holds.

    simulate bandit --lfp --trials 5 | python3 read_stream.py
"""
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
