"""Hetlearn and its rivals, from simulation to summary, against NumPy vectorised over runs."""

LEARNERS = [
    ("hetlearn", "hetlearn", 4),
    ("als", "kalman --estimate als", 4),
    ("particles", "kalman --estimate particles --volatility 1.6 --stochasticity 0.8", 2),
]


def study(learner, runs=1000, trials=1000, keep="--keep trial,squared_error"):
    return [f"simulate drift --world figure2 --runs {runs} --trials {trials}",
            f"{learner} --by run --truth state {keep}",
            "summarize --y squared_error --by trial --stats mean,sem --drop-input", "plot-export"]


def mean_error(table):
    means = [float(line.split(",")[1]) for line in table.splitlines()[1:]]
    return sum(means) / len(means)


def run(bench):
    for name, learner, target in LEARNERS:
        ours = " | ".join(study(learner))
        theirs = f"{bench.script('learners_numpy.py')} {name} 1000 1000"
        agreement = mean_error(bench.shell(ours)) / mean_error(bench.shell(theirs))
        assert abs(agreement - 1) < 0.03, f"{name} and its baseline do different work"
        baseline = bench.seconds(theirs)
        bench.speedup(f"{name}, 1000 runs of 1000 trials, against NumPy", bench.seconds(ours),
                      baseline, at_least=target)
        bench.speedup(f"{name}, the same with every column sent on",
                      bench.seconds(" | ".join(study(learner, keep=""))), baseline)
        bench.growth(name, " | ".join(study(learner, runs=300)),
                     " | ".join(study(learner, runs=3000)))

    def fits(runs):
        return (f"simulate drift --runs {runs} --trials 200 | hetlearn --by run --prefix own_ "
                "--rates 0.4 | hetlearn --by run --fit own_estimate")

    def flies(runs):
        return f"simulate conditioning --protocol reversal --runs {runs} | engram --by run"

    bench.growth("hetlearn --fit", fits(20), fits(200))
    bench.growth("engram", flies(200), flies(2000))
