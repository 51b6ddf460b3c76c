"""What bench_signal.py compares with: `baseline_signal.py WORK FILE CHANNELS RATE [ONSETS]`.

SciPy gets every core, single precision where it can use it, and only the epochs that it needs.
"""
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import numpy as np

BANDS = {"theta": (5, 8), "alpha": (9, 12), "beta": (13, 30), "gamma": (31, 80)}
FREQUENCIES = np.arange(5, 81)
CORES = len(os.sched_getaffinity(0))
RATE, MARGIN, WINDOW, STEP = 1000, 1200, 500, 100  # Hz; then samples at that rate
GAIN = 0.25  # microvolts a count


def stored(path, channels, rate):
    """Channels x (records x) samples, mapped from the file."""
    if path.endswith(".edf"):
        records = np.memmap(path, "<i2", "r", 256 * (channels + 1)).reshape(-1, channels, rate)
        return records.transpose(1, 0, 2)
    header = 323 + 66 * channels if path.endswith(".nsx") else 0
    return np.memmap(path, "<i2", "r", header).reshape(-1, channels).T


def in_groups(work, channels):
    size = min(16, -(-len(channels) // CORES))
    with ThreadPoolExecutor(CORES) as pool:
        return list(pool.map(work, (channels[c:c + size] for c in range(0, len(channels), size))))


def as_floats(group):
    return np.array(group, np.float32, order="C").reshape(len(group), -1)


def sections():
    from scipy.signal import butter
    return np.vstack([butter(4, 1, "high", fs=RATE, output="sos"),
                      butter(2, [49, 51], "stop", fs=RATE, output="sos")])


def cleaned(path, channels, rate):
    from scipy.signal import resample_poly, sosfilt
    ratio, sos = Fraction(RATE, rate), sections()

    def clean(group):
        slow = resample_poly(as_floats(group), ratio.numerator, ratio.denominator, axis=1)
        return sosfilt(sos, GAIN * slow).astype(np.float32)
    return np.concatenate(in_groups(clean, stored(path, channels, rate)))


def epochs(samples, starts, length):
    return np.stack([samples[:, start - MARGIN:start + length + MARGIN] for start in starts])


def wavelet_power(padded):
    """Epochs x time x frequencies, averaged over channels, without the margins."""
    from scipy import fft
    length = padded.shape[-1] - 2 * MARGIN
    size = fft.next_fast_len(padded.shape[-1])
    spectra = fft.fft(padded, size, workers=CORES)
    distance = 7 * (fft.fftfreq(size, 1 / RATE) / FREQUENCIES[:, None] - 1)
    gains = np.exp(-distance ** 2 / 2)
    gains /= np.sqrt(RATE / 2 * (gains ** 2).mean(1, keepdims=True))
    power = np.empty((len(padded), length, len(gains)), np.float32)
    for i, gain in enumerate(gains.astype(np.float32)):
        passed = fft.ifft(spectra * gain, overwrite_x=True, workers=CORES)
        parts = passed[..., MARGIN:MARGIN + length].view(np.float32)
        squares = np.einsum("ect,ect->et", parts, parts)
        power[..., i] = (squares[:, ::2] + squares[:, 1::2]) / padded.shape[1]
    return power


def print_bands(power):
    means = [power[:, low - 5:high - 4].mean(1) for low, high in BANDS.values()]
    np.savetxt(sys.stdout, np.transpose(means), delimiter=",", comments="",
               header=",".join(f"{name}_power" for name in BANDS))


def onset_samples(path):
    return np.rint(RATE * np.loadtxt(path, skiprows=1)).astype(int)


def trials(path, channels, rate, onsets):
    samples, starts = cleaned(path, channels, rate), onset_samples(onsets)
    batches = np.array_split(starts, min(len(starts), 1 + len(starts) * channels // 500))
    print_bands(np.concatenate(
        [wavelet_power(epochs(samples, batch, WINDOW)).mean(1) for batch in batches]))


def trials_by_mne(path, channels, rate, onsets):
    import mne
    mne.set_log_level("ERROR")
    raw = mne.io.read_raw_nsx(path, preload=True)
    raw.resample(RATE, method="polyphase", n_jobs=CORES).filter(1, None).notch_filter(50)
    padded = epochs(1e6 * raw.get_data(), onset_samples(onsets), WINDOW)
    power = mne.time_frequency.tfr_array_morlet(padded, RATE, FREQUENCIES, 7, output="power")
    print_bands(power[..., MARGIN:-MARGIN].mean((1, 3)) / RATE)


def sliding(path, channels, rate, tile=12000):
    samples = GAIN * as_floats(stored(path, channels, rate))
    padded = np.pad(samples, ((0, 0), (MARGIN, MARGIN)))
    power = np.concatenate([wavelet_power(padded[None, :, start:start + tile + 2 * MARGIN])[0]
                            for start in range(0, samples.shape[1], tile)])
    print_bands(power.reshape(-1, STEP, len(FREQUENCIES)).mean(1))


def zero_phase(path, channels, rate):
    from scipy.signal import sosfiltfilt
    sos = sections()
    groups = in_groups(lambda group: sosfiltfilt(sos, as_floats(group)).astype(np.float32),
                       stored(path, channels, rate))
    for group in groups:
        sys.stdout.buffer.write(np.ascontiguousarray(group))


if __name__ == "__main__":
    work, file, channel_count, file_rate, *rest = sys.argv[1:]
    globals()[work](file, int(channel_count), int(file_rate), *rest)
