"""Time-frequency maps and coupling, in CPU time beside tuned NumPy."""
import numpy as np

WAVELETS = "--every 0.01 --spectrum 4,82 --resolution 2 --per-channel"
MAPS = f"bandpower --at onset --window -0.5,1 {WAVELETS}"
MEAN = "summarize -t power --y power --by lag,channel,frequency --drop-input"
CORRELATE = "correlate -t power --x rpe --y power --method pearson --drop-input"
SYNCHRONY = ("coupling --measure coherence,plv --at onset --window 0,2 --method welch "
             "--resolution 0.5 --spectrum 4,100")
MODULATION = "coupling --measure pac --at onset --window 0,3 --phase 4,13,1 --amplitude 40,180,10"


def record(bench, name, channels, rate, onsets):
    """Writes noise and its trials, and returns the stage that reads them."""
    random = np.random.default_rng(0)
    pool = random.normal(0, 200, 20 * rate * channels).astype("<i2")
    with open(bench.folder / f"{name}.raw", "wb") as file:
        for start in random.integers(10 * rate * channels, size=int(onsets[-1]) // 10 + 2):
            file.write(pool[start:start + 10 * rate * channels])
    np.savetxt(bench.folder / f"{name}.csv", np.c_[onsets, random.normal(size=len(onsets))], "%g",
               ",", header="onset,rpe", comments="")
    return f"acquire {name}.raw {name}.csv --raw int16 --channel-count {channels} --rate {rate}"


def race(bench, work, stages, job):
    """Returns the baseline's result."""
    bench.race(f"{work}, in CPU time against NumPy", " | ".join(stages),
               f"{bench.script('baseline_spectra.py')} {job}", at_least=2)
    return np.load(bench.folder / f"{job}.npy")


def result(bench, stages):
    bench.shell(" | ".join([*stages, "plot-export -o result.npy"]))
    return np.load(bench.folder / "result.npy").reshape(())


def time_maps(bench):
    source = record(bench, "map", 64, 1000, np.arange(3, 603, 3))
    theirs = race(bench, "mean map", [source, MAPS, MEAN], "mean")
    np.testing.assert_allclose(result(bench, [source, MAPS, MEAN])["power_mean"].T, theirs, 0.02)
    race(bench, "correlated map", [source, MAPS, CORRELATE], "correlated")
    race(bench, "sliding spectrogram", [source, f"bandpower {WAVELETS}"], "sliding")
    for trials in 200, 2000:
        source = record(bench, "map", 64, 1000, 3 + 1.5 * np.arange(trials))
        for work, last in ("mean", MEAN), ("correlated", CORRELATE):
            bench.row(f"memory for the {work} map of {trials} trials",
                      bench.megabytes([source, MAPS, last]), "MB", at_most=500)


def time_coupling(bench):
    stages = [record(bench, "pairs", 64, 500, np.arange(0, 600, 2)), SYNCHRONY]
    theirs, ours = race(bench, "coherence and PLV", stages, "synchrony"), result(bench, stages)
    np.testing.assert_allclose([ours["coherence"].T, ours["plv"].T], theirs, atol=1e-4)
    stages = [record(bench, "one", 1, 500, np.arange(5, 305, 3)), MODULATION]
    race(bench, "comodulogram with 200 surrogates", stages, "modulation")


def run(bench):
    time_maps(bench)
    time_coupling(bench)
