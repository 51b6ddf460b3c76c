"""qlearn beside SciPy with Numba, and at ten times the size."""
import shlex
import time
from pathlib import Path

import numpy as np

DRIFTING = "--alpha-pos 0.05,0.45 --alpha-neg 0.45,0.05 --beta 2,5"
TABLES = {
    "plain": "--runs 2000 --trials 200 --draw two-rate",
    "stages": f"--runs 100 {DRIFTING}",
    "few": "--runs 200 --trials 200 --draw two-rate",
    "session": "--trials 1000",
    "sessions": "--trials 10000",
    "long": "--trials 100000",
    "longer": "--trials 1000000",
}
# The baseline's job: what it is, qlearn's options, and the least speed-up.
JOBS = {
    "plain": ("2,000 two-rate fits", "--arms 0,1", 50),
    "rich": ("500 fits with 4 arms, contexts, stickiness, forgetting",
             "--arms 0,1,2,3 --context context --with stickiness,forgetting", 20),
    "stages": ("100 runs in ten stages", "--stages 10 --resamples 0", 20),
}
OWN_MODEL = shlex.quote(str(Path(__file__).resolve().parent.parent / "own.model"))


def pipeline(table, options):
    return f"acquire {table}.csv | qlearn --by run {options} | plot-export -t fits"


def baseline_seconds(bench, job):
    """One long run, after a short one in which Numba compiles. It leaves theirs.csv."""
    command = f"{bench.script('baseline_fits.py')} {job}"
    bench.shell(f"head -n 1001 {job}.csv >short.csv && {command} short.csv")
    began = time.perf_counter()
    bench.shell(f"{command} {job}.csv >theirs.csv")
    return time.perf_counter() - began


def compare_optima(bench, command, theirs):
    excess = np.loadtxt(bench.shell(f"{command} --columns nlpp").split(), skiprows=1) - theirs
    bench.row("  worst excess of nlpp, in millionths", excess.max() * 1e6, unit="",
              detail=f"better in {np.sum(excess < -1e-4)} of {len(excess)}", at_most=100)


def against_tuned(bench):
    """In CPU seconds. The baseline gives no intervals, evidence or trial-wise values."""
    command = f"{bench.script('baseline_fits_tuned.py')} plain.csv"
    runs = [np.array(bench.shell(command).split(), float) for _ in range(3)]
    theirs = min(run[-1] for run in runs)
    usual = pipeline("plain", "--arms 0,1")
    built_in = bench.cpu_seconds(usual)
    bench.speedup("qlearn, 2,000 fits against tuned Numba", built_in, theirs, 1)
    compare_optima(bench, usual, runs[0][:-1])
    bench.speedup("  with --no-evidence",
                  bench.cpu_seconds(pipeline("plain", "--arms 0,1 --no-evidence")), theirs, 1)

    own = pipeline("plain", f"--arms 0,1 --model {OWN_MODEL}")
    bench.overhead("qlearn, a user's file over the built-in", bench.cpu_seconds(own), built_in, 2)
    uncached = f"acquire session.csv | XDG_CACHE_HOME=/dev/null qlearn --model {OWN_MODEL}"
    bench.row("  seconds to compile it", bench.seconds(uncached), unit="", at_most=2)


def run(bench):
    bench.shell(f"{bench.script('baseline_fits.py')} make rich.csv")
    for name, options in TABLES.items():
        bench.shell(f"simulate bandit {options} | derive --replace choice=correct |"
                    f" plot-export --columns run,choice,reward -o {name}.csv")

    for job, (work, options, target) in JOBS.items():
        ours = pipeline(job, options)
        bench.speedup(f"qlearn, {work}", bench.seconds(ours), baseline_seconds(bench, job), target)
        compare_optima(bench, ours, np.loadtxt(bench.folder / "theirs.csv", skiprows=1))
    against_tuned(bench)

    running = "--arms 0,1 --running"
    bench.growth("qlearn, more groups", pipeline("few", "--arms 0,1"),
                 pipeline("plain", "--arms 0,1"))
    bench.growth("qlearn, one long group", pipeline("long", ""), pipeline("longer", ""))
    bench.growth("qlearn --running", pipeline("session", running), pipeline("sessions", running))
