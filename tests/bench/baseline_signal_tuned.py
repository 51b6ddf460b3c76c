"""From 30 kHz to band power in the fastest NumPy that we could write.

`baseline_signal_tuned.py FILE CHANNELS ONSETS` saves the powers as tuned.npy, and prints its CPU
seconds without those of starting up.
"""
import sys
import time

import numpy as np
from scipy import fft, linalg, signal

from baseline_signal import BANDS, FREQUENCIES, GAIN, MARGIN, RATE, WINDOW, sections, stored

FALL = 30  # samples in for each sample out
REACH = 13  # of the anti-aliasing filter, in samples out, each way
RUN = 8  # samples out of one matrix product; more would multiply mostly zeros
RUNS = 16  # in one pass, which stays in the cache
EPOCH = 3000


def downsample(rows):
    """Time x channels. The filter is a banded matrix, so that BLAS does the work."""
    taps = GAIN * signal.firwin(2 * REACH * FALL + 1, 1 / FALL, window=("kaiser", 7.9))
    band = linalg.convolution_matrix(taps, (RUN - 1) * FALL + 1).T[::FALL].astype("f4", order="C")
    slow = np.zeros((len(rows) // FALL, rows.shape[1]), "f4")
    floats = np.empty(((RUNS - 1) * RUN * FALL + band.shape[1], rows.shape[1]), "f4")
    windows = np.lib.stride_tricks.sliding_window_view(floats, (band.shape[1], rows.shape[1]))
    for first in range(REACH, len(slow) - RUN * RUNS - REACH, RUN * RUNS):
        np.copyto(floats, rows[(first - REACH) * FALL:][:len(floats)])
        np.matmul(band, windows[::RUN * FALL, 0],
                  out=slow[first:first + RUN * RUNS].reshape(RUNS, RUN, -1))
    return slow


def mean_power(spectra, frequency):
    """A wavelet passes a narrow band, so a short inverse FFT gives its output at a low rate."""
    stride = 10 if frequency >= 40 else 20
    size = EPOCH // stride
    bins = np.arange(size) + max(0, round(frequency * EPOCH / RATE) - size // 2)
    wavelet = np.exp(-0.5 * (7 * (bins * RATE / EPOCH / frequency - 1)) ** 2)
    wavelet *= np.sqrt(2 * EPOCH / RATE / (wavelet @ wavelet)) / stride
    centred = (wavelet * np.exp(1j * np.pi * bins * (stride - 1) / EPOCH)).astype("c8")
    output = fft.ifft(spectra[..., bins[0]:bins[-1] + 1] * centred, overwrite_x=True)
    inside = output[..., MARGIN // stride:(MARGIN + WINDOW) // stride].view("f4")
    return 2 * np.square(inside).mean(axis=(1, 2))


def band_powers(path, channels, onsets):
    slow = downsample(np.asarray(stored(path, channels, FALL * RATE).T))
    clean = signal.sosfilt(sections(), slow.T.copy()).astype("f4")
    starts = np.round(np.loadtxt(onsets, skiprows=1) * RATE).astype(int) - MARGIN
    spectra = fft.rfft(np.array([clean[:, start:start + EPOCH] for start in starts]))
    powers = np.array([mean_power(spectra, frequency) for frequency in FREQUENCIES])
    return [powers[(FREQUENCIES >= low) & (FREQUENCIES <= high)].mean(axis=0)
            for low, high in BANDS.values()]


if __name__ == "__main__":
    began = time.process_time()
    np.save("tuned.npy", band_powers(sys.argv[1], int(sys.argv[2]), sys.argv[3]))
    print(time.process_time() - began)
