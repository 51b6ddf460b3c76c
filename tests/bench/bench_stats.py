"""correlate, contrast and summarize beside SciPy, and at ten times the size."""
import sys

from baseline_statistics import smooth_maps
from run import HERE

sys.path.append(str(HERE.parent / "python"))

COLUMNS = "run,true_q_S+,true_rpe,reward"
CORRELATE = "correlate --y true_rpe --x true_q_S+ --by run"
COMMANDS = {
    "correlate": CORRELATE,
    "contrast": "contrast --y true_rpe --between reward --by run --independent",
    "summarize": "summarize --y true_rpe --by trial --drop-input",
}
SHAPES = {"many": (1000, 1000), "few": (100, 1000), "long": (1, 1000000), "short": (1, 100000)}


def time_clusters(bench, baseline):
    from peck_stream import Writer
    maps = smooth_maps()
    axes = dict(zip(("channel", "frequency", "lag"), map(range, maps.shape[1:])))
    (bench.folder / "maps.peck").write_bytes(
        Writer(main="power").blocks({"subject": range(len(maps))}, axes, {"power": maps}).close())
    ours = bench.cpu_seconds(
        "contrast -i maps.peck -t power --y power --unit subject --resamples 299")
    bench.speedup("cluster test of 24 maps, in CPU time against NumPy and SciPy", ours,
                  float(bench.shell(f"OPENBLAS_NUM_THREADS=1 {baseline} clusters")), at_least=2)


def run(bench):
    baseline = bench.script("baseline_statistics.py")
    time_clusters(bench, baseline)
    bench.growth("correlate --running --every 1", *(
        f"simulate bandit --trials {trials} | {CORRELATE} --running --every 1"
        for trials in (4000, 40000)), at_most=16)
    for name, (runs, trials) in SHAPES.items():
        bench.shell(f"simulate bandit --runs {runs} --trials {trials} |"
                    f" derive --keep {COLUMNS},trial -o {name}.peck")
    for name in ("many", "long"):
        bench.shell(f"plot-export -i {name}.peck --columns {COLUMNS} |"
                    f" {baseline} convert {name}.npy")

    for program, command in COMMANDS.items():
        bench.speedup(f"{program}, 1000 runs of 1000 trials, against NumPy and SciPy",
                      bench.seconds(f"{command} -i many.peck"),
                      bench.seconds(f"{baseline} {program} many.npy"))
        bench.growth(program, f"{command} -i few.peck", f"{command} -i many.peck")
    bench.speedup("correlate, one run of a million trials, against SciPy",
                  bench.seconds(f"{CORRELATE} -i long.peck"),
                  bench.seconds(f"{baseline} correlate long.npy"))
    # Sorting and the Fourier transform take n log n, and the larger table outgrows the caches.
    bench.growth("correlate, one run", f"{CORRELATE} -i short.peck", f"{CORRELATE} -i long.peck",
                 at_most=16)
