"""The signal filters on one channel, as in photometry or on a single wire, by CPU time."""
import shutil

import numpy as np

SAMPLES = 32_000_000
RATE = 1017.25
FILTERS = ["downsample 250", "downsample 1000", "downsample 250 | notch 50", "notch 50",
           "notch 50 --harmonics", "bandpass --low 1 --high 100", "bandpass --low 1 --zero-phase",
           "quality", "reref", "reref --bipolar", "reref --fit --reference ch1"]


def run(bench):
    samples = np.random.default_rng(0).normal(0, 200, SAMPLES).astype("<i2")
    for channels in 1, 2, 64:
        np.save(bench.folder / "samples.npy", samples.reshape(-1, channels))
        bench.shell(f"acquire samples.npy --rate {RATE} -o {channels}.peck")
    for command in FILTERS:
        fewest = 2 if command.startswith("reref") else 1
        bench.overhead(f"{command}: a sample of {fewest}, against one of 64",
                       *(bench.cpu_seconds(f"<{count}.peck {command}") for count in (fewest, 64)),
                       at_most=3)
    if shutil.which("sox"):
        samples.tofile(bench.folder / "samples.raw")
        sox = f"sox -t s16 -r {RATE} -c 1 samples.raw -t f32 -r 250 -"
        bench.speedup("one channel to 250 Hz, against SoX",
                      bench.cpu_seconds("downsample 250 -i 1.peck"), bench.cpu_seconds(sox), 2)
    np.save(bench.folder / "samples.npy", samples[:12_800_000].reshape(-1, 64))
    bench.shell("acquire samples.npy --rate 1000 -o short.peck")
    bench.row("bandpass --low 0.01 --zero-phase, memory for 26 MB of int16",
              bench.megabytes(["bandpass --low 0.01 --zero-phase -i short.peck"]), "MB", at_most=60)
