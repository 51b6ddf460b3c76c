"""correlate, contrast and summarize beside SciPy, and at ten times the size."""

COLUMNS = "run,true_q_S+,true_rpe,reward"
CORRELATE = "correlate --y true_rpe --x true_q_S+ --by run"
COMMANDS = {
    "correlate": CORRELATE,
    "contrast": "contrast --y true_rpe --between reward --by run --independent",
    "summarize": "summarize --y true_rpe --by trial --drop-input",
}
SHAPES = {"many": (1000, 1000), "few": (100, 1000), "long": (1, 1000000), "short": (1, 100000)}


def run(bench):
    baseline = bench.script("baseline_statistics.py")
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
