"""Maps and coupling in tuned NumPy: `baseline_spectra.py JOB`, in a folder that bench_spectra.py
has filled. It saves JOB.npy, and prints its CPU seconds without those of starting up."""
import sys
import time

import numpy as np
from scipy import fft

RATE, STEP = 1000, 10
FREQUENCIES = np.arange(4, 83, 2)


def load(name, channels):
    samples = np.memmap(f"{name}.raw", "<i2", "r").reshape(-1, channels)
    return samples, np.genfromtxt(f"{name}.csv", delimiter=",", names=True)


class Wavelets:
    """Power at the middle of each step, by one short inverse FFT a wavelet."""

    def __init__(self, size):
        hertz, self.points = fft.rfftfreq(size, 1 / RATE), size // STEP
        shapes = np.exp(-0.5 * (7 * (hertz / FREQUENCIES[:, None] - 1)) ** 2)
        shapes *= np.sqrt(2 * size / RATE / (shapes ** 2).sum(1, keepdims=True)) / STEP
        shapes = shapes * np.exp(1j * np.pi * hertz * (STEP - 1) / RATE)
        self.firsts = np.maximum(FREQUENCIES * size // RATE - self.points // 2, 0)
        self.gains = [shape[first:][:self.points].astype("c8")
                      for shape, first in zip(shapes, self.firsts)]

    def power(self, frame, steps, out):
        spectrum = fft.rfft(frame.T.astype("f4"))
        for row, first, gain in zip(out, self.firsts, self.gains):
            z = fft.ifft(spectrum[:, first:first + self.points] * gain, overwrite_x=True)[:, steps]
            row[:] = z.real ** 2 + z.imag ** 2
        return out


def maps(samples, onsets):
    """Frequencies x channels x lags for each trial."""
    wavelets, out = Wavelets(4320), np.empty((len(FREQUENCIES), 64, 150), "f4")
    for start in np.rint(onsets * RATE).astype(int) - 1900:
        yield wavelets.power(samples[start:start + 4320], slice(140, 290), out)


def mean():
    samples, trials = load("map", 64)
    total = np.zeros((len(FREQUENCIES), 64, 150), "f4")
    for power in maps(samples, trials["onset"]):
        total += power
    return total / len(trials)


def correlated():
    """Pearson's r in each cell, and the largest at each shift of the trials."""
    samples, trials = load("map", 64)
    count, reach = len(trials), len(trials) // 10
    cells = np.empty((count, len(FREQUENCIES) * 64 * 150), "f4")
    for row, power in zip(cells, maps(samples, trials["onset"])):
        row[:] = power.ravel()
    cells -= cells.mean(0)

    def scores(x):
        return ((x - x.mean()) / x.std() / np.sqrt(len(x))).astype("f4")

    kept = count - 2 * reach
    inside, weights = np.zeros((2, 2 * reach + 1, count), "f4")
    for shift in range(2 * reach + 1):
        inside[shift, shift:shift + kept] = 1
        weights[shift, shift:shift + kept] = scores(trials["rpe"][reach:-reach])
    squares = cells * cells
    abs(weights @ cells / np.sqrt(inside @ squares - (inside @ cells) ** 2 / kept)).max(1)
    return (scores(trials["rpe"]) @ cells / np.sqrt(squares.sum(0))).reshape(-1, 64, 150)


def sliding():
    """The mean over time of a spectrogram, which is made 7.2 s at a time."""
    samples = load("map", 64)[0]
    wavelets, out = Wavelets(10000), np.empty((len(FREQUENCIES), 64, 720), "f4")
    starts = range(0, len(samples) - 10000, 7200)
    return sum(wavelets.power(samples[start:start + 10000], slice(140, 860), out).mean(2)
               for start in starts) / len(starts)


def synchrony():
    """Coherence and PLV of every pair, by frequency."""
    samples, trials = load("pairs", 64)
    cut = samples[:len(trials) * 1000].reshape(-1, 1000, 64).transpose(0, 2, 1)
    cut = cut.astype("f4", order="C")
    cut -= cut.mean(2, keepdims=True)
    cut *= np.hanning(1001)[:-1].astype("f4")
    z = np.ascontiguousarray(fft.rfft(cut)[..., 8:201].T)
    cross = z @ z.conj().swapaxes(1, 2)
    power = np.diagonal(cross, 0, 1, 2).real
    z /= abs(z)
    a, b = np.triu_indices(64, 1)
    return [abs(cross[:, a, b]) ** 2 / (power[:, a] * power[:, b]),
            abs((z @ z.conj().swapaxes(1, 2))[:, a, b]) / len(trials)]


def modulation():
    """Tort's index for 200 surrogates, from phases and amplitudes that are already filtered."""
    random = np.random.default_rng(0)
    sums, counts = np.zeros((201 * 15, 180), "f4"), np.zeros(180)
    for _ in range(100):
        bins = random.integers(0, 18, (10, 1, 1500))
        twice = np.tile(random.random((15, 1500), "f4"), 2)
        members = (bins == np.arange(18)[:, None]).reshape(180, 1500).astype("f4")
        turned = np.concatenate([twice[:, s:s + 1500] for s in (0, *random.integers(0, 1500, 200))])
        sums += turned @ members.T
        counts += members.sum(1)
    shares = (sums / counts).reshape(201, 15, 10, 18)
    shares /= shares.sum(3, keepdims=True)
    return (shares * np.log(18 * shares)).sum(3) / np.log(18)


if __name__ == "__main__":
    began = time.process_time()
    np.save(sys.argv[1], globals()[sys.argv[1]]())
    print(time.process_time() - began)
