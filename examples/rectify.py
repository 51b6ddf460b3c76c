"""A filter in Python: takes the magnitude of each sample, and passes the other streams on.

    simulate bandit --lfp --trials 5 | python3 rectify.py | plot-export
"""
import signal
import sys
from typing import Any

import msgpack
import numpy as np

signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # end quietly when the reader leaves
signal.signal(signal.SIGINT, signal.SIG_IGN)  # the source decides how Ctrl-C ends the stream

frame: dict[str, Any] = {"type": None}
for frame in msgpack.Unpacker(sys.stdin.buffer.raw):
    ours: bool = frame.get("stream") == "signal"
    if frame["type"] == "open":
        frame["stages"].append({"command": "rectify.py", "version": "1", "piped": True})
    elif ours and frame["type"] == "signal":
        stored_type: str = frame["dtype"]
        gains: list[float] = [channel["gain"] for channel in frame["channels"]]
        offsets: list[float] = [channel["offset"] for channel in frame["channels"]]
        frame["dtype"] = "float64"
        frame["channels"] = [{**channel, "gain": 1, "offset": 0} for channel in frame["channels"]]
    elif ours and frame["type"] == "samples":
        stored = np.frombuffer(frame["data"], stored_type).reshape(-1, len(gains))
        frame["data"] = np.abs(stored * gains + offsets).astype("<f8").tobytes()
    sys.stdout.buffer.write(msgpack.packb(frame))
    sys.stdout.buffer.flush()
sys.exit(frame["type"] != "close")
