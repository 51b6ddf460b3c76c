"""Runs the benchmarks: `run.py [AREA...]`, where an area is a file bench_AREA.py beside this one.

Each such file has `run(bench)`. Commands are whole processes on cached files, timed by the clock
on the wall, and a result is the ratio of two times from the same run.
"""
import importlib
import math
import os
import resource
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
PATIENCE = 2.0  # seconds spent on repeats of a command, after its first run
MOST_REPEATS = 15


class Bench:
    """Commands run through bash in `folder`, which is emptied after each area."""

    def __init__(self):
        self.folder = None
        self.missed = []

    def script(self, name):
        """The command that runs a script in this folder, with the Python that has the peers."""
        return shlex.join([sys.executable, str(HERE / name)])

    def shell(self, command):
        """Runs a command, and returns what it printed."""
        return subprocess.run(["bash", "-o", "pipefail", "-c", command], cwd=self.folder,
                              check=True, text=True, stdout=subprocess.PIPE).stdout

    def once(self, command):
        began = time.perf_counter()
        self.shell(f"{{ {command}\n}} >/dev/null")
        return time.perf_counter() - began

    def in_turns(self, commands, rounds=15):
        """Each command's median time, when they take turns. Copying between two CPUs is faster in
        some seconds than in others, so commands that do little else must share those seconds."""
        times = [[self.once(command) for command in commands] for _ in range(rounds)]
        return [statistics.median(each) for each in zip(*times)]

    def seconds(self, command):
        """The best time of several runs, with the output thrown away."""
        times = []
        while len(times) < 2 or (sum(times[1:]) < PATIENCE and len(times) < MOST_REPEATS):
            times.append(self.once(command))
            if times[0] > 10 * PATIENCE:
                break
        return min(times)

    def timed(self, command):
        """What one run printed, and the CPU seconds of all its processes."""
        def used():
            return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

        before = used()
        return self.shell(command), used() - before

    def cpu_seconds(self, command, runs=5):
        """The least of several runs, with the output thrown away."""
        return min(self.timed(f"{{ {command}\n}} >/dev/null")[1] for _ in range(runs))

    def race(self, work, ours, baseline, at_least):
        """Takes turns with a baseline that prints its own CPU seconds, and prints the best of each.
        Settings of OpenBLAS may help or hinder it, so it runs both with and without them."""
        settings = ["", "-u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE"] * 2
        turns = [(self.cpu_seconds(ours, 2),
                  float(self.shell(f"env {each} OPENBLAS_NUM_THREADS=1 {baseline}")))
                 for each in settings]
        self.speedup(work, *map(min, zip(*turns)), at_least)

    def megabytes(self, stages):
        """The peak memory of a pipeline's stages, added up."""
        self.shell("rm -f peaks; " + " | ".join(
            f"/usr/bin/time -a -o peaks -f %M {stage}" for stage in stages) + " >/dev/null")
        return sum(map(int, (self.folder / "peaks").read_text().split())) * 1024 / 1e6

    def row(self, work, figure, unit="x", detail="", at_least=-math.inf, at_most=math.inf):
        """Prints a figure beside its target, if it has one."""
        target = ""
        if at_least > -math.inf or at_most < math.inf:
            met = at_least <= figure <= at_most
            bound = f">= {at_least:g}" if at_least > -math.inf else f"<= {at_most:g}"
            target = f"{bound:<8}{'met' if met else 'MISSED'}"
            if not met:
                self.missed.append(work)
        print(f"{work:<66}{figure:8.2f} {unit:<3}{target:<15}{detail}", flush=True)

    def speedup(self, work, ours, theirs, at_least=-math.inf):
        """Prints how many times faster peck was, given both times in seconds."""
        self.row(work, theirs / ours, detail=f"{ours:.3f} s against {theirs:.3f} s",
                 at_least=at_least)

    def overhead(self, work, ours, floor, at_most=math.inf):
        """Prints peck's time as a multiple of a floor's, such as that of cat."""
        self.row(work, ours / floor, detail=f"{ours:.3f} s against {floor:.3f} s", at_most=at_most)

    def growth(self, work, usual, tenfold, at_most=13):
        """Times two commands, of which the second has ten times the input."""
        self.overhead(f"{work}: ten times the input", self.seconds(tenfold), self.seconds(usual),
                      at_most)


def main(areas):
    build = Path(os.environ.get("PECK_BUILD", HERE.parent.parent / "build"))
    os.environ["PATH"] = f"{build / 'bin'}:{os.environ['PATH']}"
    os.environ["NUMBA_CACHE_DIR"] = str(build / "numba")
    sys.dont_write_bytecode = True
    bench = Bench()
    for area in areas or sorted(path.stem[len("bench_"):] for path in HERE.glob("bench_*.py")):
        print(f"\n{area}", flush=True)
        with tempfile.TemporaryDirectory(prefix="peck-bench-") as folder:
            bench.folder = Path(folder)
            importlib.import_module(f"bench_{area}").run(bench)
    print(f"\nTargets missed: {'; '.join(bench.missed) or 'none'}")


if __name__ == "__main__":
    main(sys.argv[1:])
