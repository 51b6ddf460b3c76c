"""acquire against outlets of the real liblsl."""
import ctypes
import os
import time
from ctypes import c_char_p, c_double, c_int32, c_void_p
from pathlib import Path

import numpy as np

from live_common import acquire, assert_isolated

assert_isolated()
Path("lsl_api.cfg").write_text("[log]\nlevel = -3\n")
os.environ["LSLAPICFG"] = str(Path("lsl_api.cfg").resolve())
liblsl = ctypes.CDLL(os.environ["PECK_LIBLSL"])

FORMATS = {"float32": (1, "f"), "float64": (2, "d"), "str": (3, "str"), "int32": (4, "i"),
           "int16": (5, "s"), "int8": (6, "c")}
START = 5000.0


def call(name, *arguments, returns=c_void_p):
    function = getattr(liblsl, f"lsl_{name}")
    function.restype = returns
    result = function(*(a.encode() if isinstance(a, str) else a for a in arguments))
    return c_void_p(result) if returns is c_void_p else result


class Outlet:
    def __init__(self, name, kind, dtype, rate=0, width=1, channels=(), source_id=""):
        self.dtype = dtype
        info = call("create_streaminfo", name, kind, width, c_double(rate), FORMATS[dtype][0],
                    source_id)
        parent = call("append_child", call("get_desc", info), "channels")
        for fields in channels:
            channel = call("append_child", parent, "channel")
            for key, value in zip(("label", "unit", "type"), fields):
                call("append_child_value", channel, key, value)
        self.handle = call("create_outlet", info, 0, 360)

    def await_reader(self):
        assert call("wait_for_consumers", self.handle, c_double(30), returns=c_int32)

    def push(self, rows, stamps):
        for row, stamp in zip(rows, stamps):
            values = (c_char_p * 1)(row.encode()) if self.dtype == "str" else \
                np.array(row, self.dtype, ndmin=1).tobytes()
            assert call(f"push_sample_{FORMATS[self.dtype][1]}t", self.handle, values,
                        c_double(stamp), returns=c_int32) == 0

    def close(self):
        call("destroy_outlet", self.handle)


def noise(rows, width, dtype):
    return np.random.default_rng(1).uniform(-100, 100, (rows, width)).astype(dtype)


def signal_and_markers():
    eeg = Outlet("amp", "EEG", "float32", 500, 3, [("Cz", "microvolts", "EEG"),
                                                   ("Pz", "millivolts", "EEG"), ("x", "g", "ACC")])
    values = noise(2000, 3, "float32")
    with acquire("lsl://EEG,task,codes") as live:
        eeg.await_reader()
        eeg.push(values[:1000], START + np.arange(1000) / 500)
        live.await_bytes(1000 * 12)
        task, codes = Outlet("task", "Markers", "str"), Outlet("codes", "Markers", "int32")
        task.await_reader()
        codes.await_reader()
        task.push(["go", "7"], [START + 2.5, START + 3])
        codes.push([12], [START + 2.75])
        time.sleep(2)
        eeg.push(values[1000:], START + np.arange(1000, 2000) / 500)
        live.await_bytes(values.nbytes)
        streams = live.interrupt()
    signal, events = streams["signal"], streams["events"]
    assert [(s.clock, s.origin) for s in signal.stretches] == [(1, START)] and signal.rate == 500
    assert np.array_equal(signal.values, values * np.array([1.0, 1000, 1]))
    assert [(c["name"], c["unit"], c["auxiliary"]) for c in signal.channels] == \
        [("Cz", "uV", False), ("Pz", "uV", False), ("x", "g", True)]
    assert events["label"] == ["go", 12, 7] and events["source"] == ["task", "codes", "task"]
    assert np.allclose(events["time"], START + np.array([2.5, 2.75, 3]), rtol=0, atol=2e-3)


def lost_samples():
    """Stamps from a counter show one lost sample. Time that goes back is a new clock."""
    for dtype, stored in ("int8", "int16"), ("int32", "int32"), ("float64", "float64"):
        outlet = Outlet(dtype, "EEG", dtype, 100, 2)
        numbers = np.r_[0:300, 301:400, 700:800, -1000:-900]
        values = noise(len(numbers), 2, dtype)
        with acquire(f"lsl://{dtype}", "--block", "70") as live:
            outlet.await_reader()
            outlet.push(values, START + numbers / 100)
            live.await_bytes(values.astype(stored).nbytes)
            signal = live.interrupt()["signal"]
        assert signal.dtype == stored and np.array_equal(signal.values, values)
        assert [(s.clock, round(s.origin - START, 6), len(s.values)) for s in signal.stretches] == \
            [(1, 0, 300), (1, 3.01, 99), (1, 7, 100), (2, -10, 100)]


def codes_and_strays():
    """A trigger channel and a stream of numbers give events. One late stamp is no gap."""
    eeg = Outlet("amp", "EEG", "int16", 100, 3, [("Cz",), ("ECG",), ("Trigger",)])
    codes = Outlet("codes", "Markers", "int32", 10000)
    values, stamps = np.zeros((400, 3), "int16"), START + np.arange(400) / 100
    values[100:110, 2] = 5
    stamps[300] += 0.008
    with acquire("lsl://amp,codes") as live:
        eeg.await_reader()
        codes.await_reader()
        codes.push([2, 2], [START + 1.5, START + 2.5])
        time.sleep(2)
        eeg.push(values, stamps)
        live.await_bytes(values.nbytes)
        streams = live.interrupt()
    assert [c["auxiliary"] for c in streams["signal"].channels] == [False, True, True]
    assert len(streams["signal"].stretches) == 1 and streams["events"]["label"] == [5, 2, 2]
    assert np.allclose(streams["events"]["time"], START + np.array([1, 1.5, 2.5]), rtol=0,
                       atol=2e-3)


def drifting_rate():
    """A nominal 100 Hz is truly 93, and stamps jitter. A marker still falls on its sample."""
    outlet, task = Outlet("amp", "EEG", "int16", 100), Outlet("task", "Markers", "str")
    stamps = START + np.arange(3000) / 93
    with acquire("lsl://amp,task") as live:
        outlet.await_reader()
        task.await_reader()
        task.push(["a", "b"], stamps[[1000, 2900]])
        time.sleep(2)
        outlet.push(range(3000), stamps + np.random.default_rng(2).normal(0, 0.008, 3000))
        live.await_bytes(6000)
        streams = live.interrupt()
    (stretch,) = streams["signal"].stretches
    rows = (np.array(streams["events"]["time"]) - stretch.origin) * 100
    assert np.allclose(rows, [1000, 2900], rtol=0, atol=0.5), rows


def restarted_outlets():
    outlet, task = Outlet("amp", "EEG", "int16", 100), Outlet("task", "Markers", "str")
    with acquire("A=lsl://amp", "B=lsl://task") as live:
        for n in 0, 1:
            outlet.await_reader()
            task.await_reader()
            outlet.push(range(200), START + 10 * n + np.arange(200) / 100)
            task.push([f"run{n}"], [START + n])
            live.await_bytes(400 * (n + 1), "A.signal")
            live.await_rows(n + 1, "B.events")
            if n == 0:
                outlet.close()
                task.close()
                outlet, task = Outlet("amp", "EEG", "int16", 100), Outlet("task", "Markers", "str")
        streams = live.interrupt()
        assert live.gaps("A.signal") == ["lost samples"]
        assert live.gaps("B.events") == ["source lost"]
    assert np.allclose([s.origin for s in streams["A.signal"].stretches], [START, START + 10],
                       rtol=0, atol=1e-6)
    assert streams["B.events"]["time"] == [START, START + 1]


def beside_a_socket():
    """libzmq and liblsl are both written in C++, and must share a runtime."""
    outlet = Outlet("amp", "EEG", "int16", 100)
    with acquire("A=ipc://absent", "B=lsl://amp") as live:
        outlet.await_reader()
        outlet.push([5], [START])
        live.await_bytes(2, "B.signal")
        assert live.interrupt()["B.signal"].values.tolist() == [[5]]


def namesakes():
    outlets = [Outlet("amp", "EEG", "int16", 100, source_id=f"serial{n}") for n in (1, 2)]
    with acquire("lsl://amp") as live:
        live.ends(1)
        assert "2 LSL streams answer to 'amp'" in live.said
    with acquire("lsl://serial2") as live:
        outlets[1].await_reader()
        outlets[1].push([5], [START])
        live.await_bytes(2)
        assert live.interrupt()["signal"].values.tolist() == [[5]]
