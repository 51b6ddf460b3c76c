"""From a recording to band power, and each signal filter alone, beside SciPy and MNE."""
import io
import json
import shlex
import struct
import sys
import time

import numpy as np

GAIN = 0.25  # microvolts a count
FRONT_END = ["downsample 1000", "bandpass --low 1", "notch 50",
             "bandpower --at onset --window 0,0.5", "plot-export"]
FILTERS = ["downsample 250", "bandpass --low 1", "bandpass --low 1 --zero-phase",
           "notch 50 --harmonics", "reref", "reref --method median", "quality",
           "bandpower --every 0.1", "bandpower --every 0.1 --method hilbert",
           "bandpower --every 1 --method welch", "bandpower --every 0.01 --method causal",
           "bandpower --every 1 --per-channel",
           "bandpower --at onset --window -0.5,1.5 --every 0.05 --spectrum 4,100"]


def nsx_header(channels, rate, seconds):
    header = struct.pack("<8sBBI272xII8HI", b"NEURALCD", 2, 3, 314 + 66 * channels, 30000 // rate,
                         30000, 2027, 1, 6, 2, 0, 0, 0, 0, channels)
    for c in range(1, channels + 1):
        header += struct.pack("<2sH16sBBhhhh16sIIHIIH", b"CC", c, b"e%d" % c, 1, 1, -32764, 32764,
                              -8191, 8191, b"uV", 300, 1, 1, 7500000, 3, 1)
    return header + struct.pack("<BII", 1, 0, rate * seconds)


def edf_header(channels, rate, seconds):
    general = [(0, 8), ("", 160), ("02.01.27", 8), ("00.00.00", 8), (256 * (channels + 1), 8),
               ("", 44), (seconds, 8), (1, 8), (channels, 4)]
    labels = [(f"e{c}", 16) for c in range(channels)]
    each = [("", 80), ("uV", 8), (-8191, 8), (8191, 8), (-32764, 8), (32764, 8), ("", 80),
            (rate, 8), ("", 32)]
    fields = general + labels + [field for field in each for _ in range(channels)]
    return "".join(str(value).ljust(width) for value, width in fields).encode()


def open_ephys_folder(folder, channels, rate, seconds):
    """Writes all but the samples, and returns the file for those."""
    stream = folder / "continuous" / "probe"
    stream.mkdir(parents=True, exist_ok=True)
    np.save(stream / "sample_numbers.npy", np.arange(rate * seconds))
    described = [{"channel_name": f"CH{c}", "bit_volts": GAIN, "units": "uV"}
                 for c in range(1, channels + 1)]
    (folder / "structure.oebin").write_text(json.dumps({
        "GUI version": "0.6.7", "events": [], "spikes": [],
        "continuous": [{"folder_name": "probe/", "stream_name": "probe", "sample_rate": rate,
                        "num_channels": channels, "channels": described}]}))
    return stream / "continuous.dat"


class Recording:
    """White noise, with a table of onsets. Its files last until the `with` block ends."""

    def __init__(self, bench, channels=96, rate=30000, seconds=120, kind="nsx", interval=8):
        self.bench, self.channels, self.rate = bench, channels, rate
        name = f"{channels}x{rate}x{seconds}"
        self.onsets = bench.folder / f"{name}.csv"
        np.savetxt(self.onsets, np.arange(3, seconds - 5, interval), "%g", header="onset",
                   comments="")
        self.source = self.path = bench.folder / f"{name}.{kind}"
        header = b""
        if kind == "openephys":
            self.path = open_ephys_folder(self.source, channels, rate, seconds)
        else:
            header = {"nsx": nsx_header, "edf": edf_header}[kind](channels, rate, seconds)
        random = np.random.default_rng(0)
        pool = random.normal(0, 200, 2 * rate * channels).astype("<i2")
        with open(self.path, "wb") as file:
            file.write(header)
            for start in random.integers(rate * channels, size=seconds):
                file.write(pool[start:start + rate * channels])

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.path.unlink()

    def stages(self, *filters):
        return [f"acquire {self.source.name} {self.onsets.name}", *filters]

    def peck(self, *filters):
        return " | ".join(self.stages(*filters))

    def baseline(self, work, onsets="", path=None):
        script = self.bench.script("baseline_signal.py")
        return f"{script} {work} '{path or self.path}' {self.channels} {self.rate} {onsets}"


def band_powers(text):
    table = np.genfromtxt(io.StringIO(text), delimiter=",", names=True)
    return np.array([table[name] for name in table.dtype.names if name.endswith("_power")])


def run_once(bench, command):
    """The output and the time of a baseline, which is too slow to repeat."""
    began = time.perf_counter()
    return bench.shell(command), time.perf_counter() - began


def compare(bench, work, ours, theirs, at_least, tolerance=0.01):
    """Times two commands, after checking that they find the same band power."""
    printed, seconds = run_once(bench, theirs)
    error = np.nanmax(np.abs(band_powers(bench.shell(ours)) / band_powers(printed) - 1))
    assert error < tolerance, f"{work}: the results differ by {error:.2%}"
    bench.speedup(work, bench.seconds(ours), seconds, at_least)


def compare_trials(bench, work, recording, at_least=10):
    compare(bench, f"band power, {work}, against SciPy", recording.peck(*FRONT_END),
            recording.baseline("trials", recording.onsets.name), at_least)


def compare_with_tuned(bench, recording):
    ours = recording.peck(*FRONT_END)
    bench.race("band power, 96 channels at 30 kHz, in CPU time against tuned NumPy", ours,
               f"{bench.script('baseline_signal_tuned.py')} {recording.path.name} "
               f"{recording.channels} {recording.onsets.name}", at_least=2)
    ratios = band_powers(bench.shell(ours)) / np.load(bench.folder / "tuned.npy")
    error = np.nanmax(np.abs(ratios - 1))
    assert error < 0.01, f"the tuned baseline's results differ by {error:.2%}"


def time_main_pipeline(bench):
    with Recording(bench) as recording:
        compare_with_tuned(bench, recording)
        compare_trials(bench, "96 channels at 30 kHz", recording, at_least=20)
        ours = bench.seconds(recording.peck(*FRONT_END))
        bench.overhead("the same, against cat | cat", ours,
                       bench.seconds(f"cat {recording.path.name} | cat"), at_most=1.3)
        (bench.folder / "mne.ns5").hardlink_to(recording.path)
        by_mne = recording.baseline("trials_by_mne", recording.onsets.name, "mne.ns5")
        bench.speedup("the same, against MNE", ours, run_once(bench, by_mne)[1], at_least=70)
        (bench.folder / "mne.ns5").unlink()
        bench.row("the same, memory of all stages", bench.megabytes(recording.stages(*FRONT_END)),
                  "MB", at_most=100)
    with Recording(bench, seconds=12) as recording:
        bench.overhead("the same, against a tenth of the recording", ours,
                       bench.seconds(recording.peck(*FRONT_END)), at_most=13)
        bench.row("memory of all stages for that tenth",
                  bench.megabytes(recording.stages(*FRONT_END)), "MB")


def time_other_recordings(bench):
    for work, shape in (
            ("4 channels", dict(channels=4, seconds=600)),
            ("16 channels", dict(channels=16, seconds=300)),
            ("384 channels", dict(channels=384, seconds=30)),
            ("1 kHz", dict(rate=1000, seconds=300)),
            ("2.5 kHz", dict(rate=2500, seconds=300)),
            ("25 kHz", dict(kind="openephys", rate=25000, seconds=60)),
            ("44.1 kHz", dict(kind="openephys", rate=44100, seconds=60)),
            ("EDF, 64 channels at 2048 Hz", dict(kind="edf", channels=64, rate=2048, seconds=300)),
            ("Open Ephys", dict(kind="openephys", seconds=60)),
            ("trials back to back", dict(seconds=40, interval=0.5))):
        with Recording(bench, **shape) as recording:
            compare_trials(bench, work, recording)


def time_whole_recordings(bench):
    with Recording(bench, rate=1000, seconds=120) as recording:
        compare(bench, "sliding band power, against SciPy",
                recording.peck("bandpower --every 0.1", "plot-export"),
                recording.baseline("sliding"), at_least=10)
    with Recording(bench, rate=1000, seconds=1200) as recording:
        ours = recording.peck("bandpass --low 1 --zero-phase", "notch 50 --zero-phase")
        bench.speedup("zero-phase high-pass and notch, against SciPy", bench.seconds(ours),
                      bench.seconds(recording.baseline("zero_phase")), at_least=4)


def time_growth(bench):
    with Recording(bench, 32, 1000, 60) as usual, Recording(bench, 32, 1000, 600) as tenfold:
        for command in FILTERS:
            bench.growth(command[:44], usual.peck(command), tenfold.peck(command))
        for recording in usual, tenfold:
            bench.shell(recording.peck("bandpower --every 0.001 --method causal "
                                       f"-o {recording.onsets.stem}.peck"))
        bench.growth("reject", *(f"reject -t power -i {recording.onsets.stem}.peck"
                                 for recording in (usual, tenfold)))


def run(bench):
    # So that no baseline pays for reading its libraries from disk.
    bench.shell(f"{shlex.quote(sys.executable)} -c 'import scipy.signal, mne.time_frequency.tfr'")
    time_main_pipeline(bench)
    time_other_recordings(bench)
    time_whole_recordings(bench)
    time_growth(bench)
