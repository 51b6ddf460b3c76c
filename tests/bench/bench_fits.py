"""qlearn beside SciPy with Numba, and at ten times the size."""
import time

import numpy as np

DRIFTING = "--alpha-pos 0.05,0.45 --alpha-neg 0.45,0.05 --beta 2,5"
TABLES = {
    "plain": "--runs 2000 --trials 200 --draw two-rate",
    "stages": f"--runs 100 {DRIFTING}",
    "drift": f"--runs 50 {DRIFTING}",
    "few": "--runs 200 --trials 200 --draw two-rate",
    "session": "--trials 1000",
    "sessions": "--trials 10000",
    "long": "--trials 100000",
    "longer": "--trials 1000000",
}
# The baseline's job: what it is, qlearn's options, and the least speed-up. Under ten replicas,
# the drift test never stops early, so both sides draw the same number.
JOBS = {
    "plain": ("2,000 two-rate fits", "--arms 0,1", 50),
    "rich": ("500 fits with 4 arms, contexts, stickiness, forgetting",
             "--arms 0,1,2,3 --context context --with stickiness,forgetting", 20),
    "stages": ("100 runs in ten stages", "--stages 10 --resamples 0", 20),
    "drift": ("50 drift tests", "--stages 1 --resamples 9", 20),
}


def pipeline(table, options, result="fits"):
    return f"acquire {table}.csv | qlearn --by run {options} | plot-export -t {result}"


def baseline_seconds(bench, job):
    """One long run, after a short one in which Numba compiles. It leaves theirs.csv."""
    command = f"{bench.script('baseline_fits.py')} {job}"
    bench.shell(f"head -n 1001 {job}.csv >short.csv && {command} short.csv")
    began = time.perf_counter()
    bench.shell(f"{command} {job}.csv >theirs.csv")
    return time.perf_counter() - began


def run(bench):
    bench.shell(f"{bench.script('baseline_fits.py')} make rich.csv")
    for name, options in TABLES.items():
        bench.shell(f"simulate bandit {options} | derive --replace choice=correct |"
                    f" plot-export --columns run,choice,reward -o {name}.csv")

    for job, (work, options, target) in JOBS.items():
        ours = pipeline(job, options, "drift" if job == "drift" else "fits")
        bench.speedup(f"qlearn, {work}", bench.seconds(ours), baseline_seconds(bench, job), target)
        column = "statistic" if job == "drift" else "nlpp"
        excess = (np.loadtxt(bench.shell(f"{ours} --columns {column}").split(), skiprows=1)
                  - np.genfromtxt(bench.folder / "theirs.csv", delimiter=",", names=True)[column])
        if job == "drift":
            bench.row("  median difference of the statistic", np.median(abs(excess)), unit="",
                      at_most=0.1)
        else:
            bench.row("  worst excess of nlpp, in millionths", excess.max() * 1e6, unit="",
                      detail=f"better in {np.sum(excess < -1e-4)} of {len(excess)}", at_most=100)

    running = "--arms 0,1 --running --start carry"
    bench.growth("qlearn, more groups", pipeline("few", "--arms 0,1"),
                 pipeline("plain", "--arms 0,1"))
    bench.growth("qlearn, one long group", pipeline("long", ""), pipeline("longer", ""))
    bench.growth("qlearn --running", pipeline("session", running), pipeline("sessions", running))
