"""What a short run costs, and the pigeon study through make."""
import shlex
import time

from bench_signal import FRONT_END, Recording
from run import HERE


def time_start(bench, channels, rate):
    """The floor is as many cats, plus what loading peck's programs takes over loading theirs."""
    with Recording(bench, channels, rate, seconds=10) as recording:
        stages = recording.stages(*FRONT_END)
        cats = [f"cat {recording.path.name}"] + ["cat"] * len(FRONT_END)

        def loading(commands):
            return bench.seconds(" | ".join(f"{command.split()[0]} --version >/dev/null"
                                            for command in commands))

        floor = bench.seconds(" | ".join(cats)) + max(0, loading(stages) - loading(cats))
        bench.overhead(f"ten seconds of {channels} channels at {rate} Hz, against cats",
                       bench.seconds(" | ".join(stages)), floor, at_most=3)


def time_demo(bench):
    demo = f"make -j $(nproc) -f {shlex.quote(str(HERE.parent.parent / 'pipelines/demo.mk'))}"
    began = time.perf_counter()
    bench.shell(f"mkdir demo && cd demo && {demo}")
    bench.row("the study of five birds, through make", time.perf_counter() - began, "s", at_most=60)
    bench.row("its disk", int(bench.shell("du -sb demo").split()[0]) / 1e6, "MB", at_most=200)
    bench.row("make again, with nothing to do", bench.seconds(f"cd demo && {demo}"), "s")


def run(bench):
    time_start(bench, 16, 2000)
    time_start(bench, 96, 30000)
    bench.growth("simulate bandit", "simulate bandit --runs 100", "simulate bandit --runs 1000")
    bench.growth("simulate bandit --lfp", "simulate bandit --lfp --trials 50",
                 "simulate bandit --lfp --trials 500")
    time_demo(bench)
