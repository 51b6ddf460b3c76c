"""live_chain.py STAGE FROM TO: one stage of a live band-power chain in pyzmq and SciPy.

A message is a millisecond of 128 channels at 30 kHz, or what a stage has made of one.
"""
import sys

import numpy as np
import zmq
from scipy import signal

CHANNELS, ROWS, RATE = 128, 30, 1000
BANDS = [(5, 8), (9, 12), (13, 30), (31, 80)]


def downsample():
    taps = signal.firwin(20 * ROWS, 400, fs=RATE * ROWS).astype(np.float32)
    # Each block is stored twice, so that the latest window is always one slice.
    history = np.zeros((2 * len(taps), CHANNELS), np.float32)
    at = 0

    def step(message):
        nonlocal at
        block = np.frombuffer(message, np.int16).reshape(ROWS, CHANNELS)
        history[at:at + ROWS] = history[len(taps) + at:len(taps) + at + ROWS] = block
        at = (at + ROWS) % len(taps)
        return taps @ history[at:at + len(taps)]
    return step


def filtering(sections):
    sections = sections.astype(np.float32)
    state = np.zeros((len(sections), CHANNELS, 2), np.float32)

    def step(message):
        nonlocal state
        row, state = signal.sosfilt(sections, np.frombuffer(message, np.float32)[:, None], zi=state)
        return row
    return step


def notch():
    return filtering(signal.tf2sos(*signal.iirnotch(50, 30, fs=RATE)))


def bandpower():
    bands = [filtering(signal.butter(2, band, "bandpass", fs=RATE, output="sos")) for band in BANDS]

    def step(message):
        return np.array([np.vdot(row, row) / CHANNELS for row in (f(message) for f in bands)])
    return step


def export():
    return lambda message: ",".join(map(repr, np.frombuffer(message, np.float32).tolist()))


def main(stage, source, sink):
    step = {"acquire": lambda: bytes, "downsample": downsample, "notch": notch,
            "bandpower": bandpower, "export": export}[stage]()
    context = zmq.Context()
    inlet, outlet = context.socket(zmq.PULL), context.socket(zmq.PUSH)
    if source != "-":
        inlet.connect(source)
    if sink != "-":
        outlet.bind(sink)
    take = inlet.recv if source != "-" else lambda: sys.stdin.buffer.read(2 * ROWS * CHANNELS)
    give = outlet.send if sink != "-" else lambda line: print(line, flush=True)
    while message := take():
        give(step(message))
    if sink != "-":
        outlet.send(b"")
    context.destroy()


if __name__ == "__main__":
    main(*sys.argv[1:])
