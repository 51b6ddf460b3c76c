"""Prints how coupling compares with mne-connectivity, and how often pac is significant in noise.

It needs mne-connectivity, and the programs on PATH.
"""
import numpy as np
from mne_connectivity import spectral_connectivity_epochs
from scipy import signal

from epoch_common import session
from peck_stream import blocks, output

RATE = 250
THEIR_NAMES = {"coherence": "coh", "plv": "plv", "wpli": "wpli2_debiased", "ppc": "ppc"}


def compare():
    samples = np.random.default_rng(0).normal(size=(60 * 4 * RATE, 3))
    samples[2:, 1] += samples[:-2, 0]
    trials = samples.reshape(60, -1, 3).transpose(0, 2, 1)
    data = session(samples, RATE, {"t": 4 * np.arange(60)})
    for options, theirs in (
            ("--method welch --window 0,4 --resolution 0.25", dict(mode="fourier")),
            ("--method multitaper --window 0,4 --resolution 0.25", dict(mode="multitaper")),
            ("--window 1.5,2.5 --every 0.004",
             dict(mode="cwt_morlet", cwt_freqs=np.arange(8., 41)))):
        ours = blocks(output(f"coupling --measure coherence,plv,wpli --at t --spectrum 8,40 "
                             f"--pairs ch1:ch2,ch1:ch3 {options}", data), "coupling")
        found = spectral_connectivity_epochs(
            trials, method=list(THEIR_NAMES.values()), indices=([0, 0], [1, 2]), sfreq=RATE, fmin=8,
            fmax=40, verbose=False, **theirs)
        for name, result in zip(THEIR_NAMES, found):
            expected = result.get_data() ** (2 if name == "coherence" else 1)
            if expected.ndim == 3:
                expected = np.moveaxis(expected[..., 375:625], 2, 0)
            print(f"{theirs['mode']:<12}{name:<11}{abs(ours[name][0] - expected).max():.1e}")


def error_rates(runs=400):
    random = np.random.default_rng(1)
    theta = signal.butter(2, [6, 9], "band", fs=RATE)
    noises = {"white": lambda x: x, "brown": lambda x: signal.lfilter([1], [1, -0.99], x),
              "with theta": lambda x: x + 20 * signal.lfilter(*theta, random.normal(size=len(x))),
              "bursts": lambda x: x * np.exp(np.repeat(random.normal(size=len(x) // 50), 50))}
    for name, colour in noises.items():
        for trials, seconds in (20, 0.5), (8, 2):
            times = 4 + seconds * np.arange(runs * trials)
            samples = colour(random.normal(size=int(times[-1] + 9) * RATE))[:, None].astype("f4")
            found = blocks(output(
                f"coupling --measure pac --at t --window 0,{seconds} --by run --phase 4,12,4 "
                "--amplitude 40,80,20 --surrogates 99",
                session(samples, RATE, {"t": times, "run": np.arange(len(times)) // trials})),
                "coupling")["p_corrected"]
            print(f"{name:<11}{trials} trials of {seconds} s: "
                  f"{(found.min((1, 2, 3)) < 0.0501).mean():.1%}")


compare()
error_rates()
