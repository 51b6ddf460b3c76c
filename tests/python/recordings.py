"""Writes small recordings for the tests of acquire, from the formats' published layouts."""
import struct
from pathlib import Path

import numpy as np


def noise(rows, channels, seed=0, limit=30000):
    return np.random.default_rng(seed).integers(-limit, limit, (rows, channels), "<i4")


def nsx(path, packets, period=30, major=2, names=None, analog=(), promised=None):
    """`packets` are (tick, samples). Channels are 0.25 uV a count, or 5000/32767 mV if analog."""
    count = packets[0][1].shape[1]
    magic, stamp = (b"NEURALCD", "I") if major == 2 else (b"BRSMPGRP", "Q")
    data = struct.pack("<8sBBI272xII16xI", magic, major, 0, 314 + 66 * count, period, 30000, count)
    for c in range(count):
        name = (names[c] if names else f"e{c + 1}").encode() + b"\0junk"
        scale = (32767, 5000, b"mV") if c in analog else (32764, 8191, b"uV")
        data += struct.pack("<2sH16s2x4h16s20x", b"CC", c + 1, name, -scale[0], scale[0],
                            -scale[1], *scale[1:])
    for tick, samples in packets:
        data += struct.pack(f"<B{stamp}I", 1, tick, len(samples) if promised is None else promised)
        data += samples.astype("<i2").tobytes()
    Path(path).write_bytes(data)


def nsx_21(path, samples, ids):
    header = struct.pack(f"<8s16xII{len(ids)}I", b"NEURALSG", 30, len(ids), *ids)
    Path(path).write_bytes(header + samples.astype("<i2").tobytes())


def digital(tick, code, reason=1):
    return tick, struct.pack("<HBxH", 0, reason, code)


def comment(tick, text, charset=0):
    return tick, struct.pack("<HB5x", 0xFFFF, charset) + text


def spike(tick, electrode=7, unit=0):
    return tick, struct.pack("<HB", electrode, unit)


def nev(path, packets, major=2, nanovolts=None):
    entries = [struct.pack("<8sH2xH18x", b"NEUEVWAV", *item) for item in (nanovolts or {}).items()]
    magic, stamp = (b"NEURALEV", "<I") if major == 2 else (b"BREVENTS", "<Q")
    header = struct.pack("<8sB3xIII308xI", magic, major, 336 + 32 * len(entries), 64, 30000,
                         len(entries))
    body = [(struct.pack(stamp, tick) + rest).ljust(64, b"\0") for tick, rest in packets]
    Path(path).write_bytes(b"".join([header, *entries, *body]))


def edf(path, signals, records, seconds=1, bdf=False, variant="", notes=None, promised=None,
        physical=(-100, 100), unit="uV"):
    """`signals` maps labels to digital samples, whose range is declared as -1000 to 1000.
    `notes` has the bytes of each record's annotations."""
    width = 3 if bdf else 2
    columns = [(label, np.asarray(samples, "<i4").reshape(records, -1, 1).view("u1")[..., :width])
               for label, samples in signals]
    if notes:
        padded = np.frombuffer(b"".join(note.ljust(60 * width, b"\0") for note in notes), "u1")
        columns.append(("EDF Annotations", padded.reshape(records, 60, width)))
    count = len(columns)
    fields = [(80, ["X F 02-MAY-1951 Secret_Name"]), (80, [""]), (8, ["01.01.24", "10.00.00"]),
              (8, [256 * (count + 1)]), (44, [variant]), (8, [promised or records, seconds]),
              (4, [count]), (16, [label for label, _ in columns]), (80, [""] * count),
              *((8, [value] * count) for value in (unit, *physical, -1000, 1000)),
              (80, [""] * count), (8, [data.shape[1] for _, data in columns]), (32, [""] * count)]
    header = "".join(str(value).ljust(size) for size, values in fields for value in values)
    body = np.hstack([data.reshape(records, -1) for _, data in columns])
    with open(path, "wb") as file:
        file.write((b"\xffBIOSEMI" if bdf else b"0       ") + header.encode("latin-1"))
        body.tofile(file)
