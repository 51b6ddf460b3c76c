"""plot-export beside pandas, and each kind of output at ten times the size."""

TABLES = {"rows as CSV": "--format csv", "a line figure": "--y true_rpe --format png",
          "rows as MATLAB": "-o out.mat"}
SIGNALS = ("npy", "mat", "edf", "nwb", "png")


def run(bench):
    for size, scale in ("small", 1), ("large", 10):
        bench.shell(f"simulate bandit --runs {100 * scale} -o rows-{size}.peck")
        bench.shell(f"simulate bandit --lfp --trials {5 * scale} -o signal-{size}.peck")

    baseline = bench.script("baseline_export.py")
    bench.shell(f"plot-export -i rows-large.peck | {baseline} convert table.pickle")
    for form, target in ("csv", {"at_least": 2}), ("jsonl", {}):
        bench.speedup(f"a million rows of 17 columns out as {form}, against pandas",
                      bench.seconds(f"plot-export -i rows-large.peck --format {form}"),
                      bench.seconds(f"{baseline} {form} table.pickle"), **target)

    bench.shell("plot-export -i rows-large.peck -o rows.jsonl")
    bench.speedup("the same in as jsonl, against pandas", bench.seconds("acquire rows.jsonl"),
                  bench.seconds(f"{baseline} read rows.jsonl"))

    for work, options in TABLES.items():
        bench.growth(work, f"plot-export -i rows-small.peck {options}",
                     f"plot-export -i rows-large.peck {options}")
    for form in SIGNALS:
        usual, tenfold = (f"plot-export -i signal-{size}.peck -s signal -o out.{form}"
                          for size in ("small", "large"))
        bench.growth(f"a signal as {form}", usual, tenfold)
