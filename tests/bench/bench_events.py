"""derive and trials beside pandas, and all three programs at ten times the size."""
import math
import random

DERIVE = ("derive --by run 'gap = [true_q_S+] - [true_q_S-]' 'won = previous(reward)'"
          " 'earned = cumsum(reward)'")
TRIALS = ("trials -t trials --start 'label == 1' 'choice = label when label in (3, 4)'"
          " 'outcome_time = time when label == 5'")
ALIGN = "align -t task.trials --events rig.trials --pulse time"
SIZES = {"small": 100_000, "large": 1_000_000}


def write_pulses(folder, count):
    """Irregular pulses on two clocks 100 ppm apart, each of which loses 5%."""
    rng = random.Random(1)
    with open(folder / "task.csv", "w") as task, open(folder / "rig.csv", "w") as rig:
        print("time", file=task)
        print("time", file=rig)
        time = 0
        for _ in range(count):
            time += rng.uniform(4, 9)
            if rng.random() > 0.05:
                print(f"{1234 + 1.0001 * time + rng.gauss(0, 5e-4):.4f}", file=task)
            if rng.random() > 0.05:
                print(f"{time:.4f}", file=rig)


def compare(bench, work, command, name, column):
    baseline = bench.script("baseline_events.py")
    bench.shell(f"plot-export -i {name}-large.peck | {baseline} convert table.pickle")
    ours = bench.shell(f"{command} -i {name}-large.peck | summarize --y {column} |"
                       f" plot-export --columns {column}_mean").split()[1]
    assert math.isclose(float(ours), float(bench.shell(f"{baseline} {work} table.pickle")))
    bench.speedup(f"{work}, a million rows, against pandas",
                  bench.seconds(f"{command} -i {name}-large.peck"),
                  bench.seconds(f"{baseline} {work} table.pickle"))
    bench.growth(work, f"{command} -i {name}-small.peck", f"{command} -i {name}-large.peck")


def run(bench):
    for size, rows in SIZES.items():
        simulate = f"simulate bandit --runs {rows // 1000} --trials 1000"
        bench.shell(f"{simulate} | derive --keep run,true_q_S+,true_q_S-,reward"
                    f" -o rows-{size}.peck")
        bench.shell(f"{simulate} | derive 'time = row()' 'step = time % 4' --keep time,label"
                    " 'label = if(step == 3, 3 + correct, if(step == 0, 5, step))'"
                    f" -o events-{size}.peck")
        write_pulses(bench.folder, rows // 10)
        bench.shell(f"acquire task=task.csv rig=rig.csv -o pulses-{size}.peck")

    compare(bench, "derive", DERIVE, "rows", "earned")
    compare(bench, "trials", TRIALS, "events", "outcome_time")
    for mode in ("", " --running"):
        bench.growth(f"align{mode}, from 10,000 pulses", f"{ALIGN}{mode} -i pulses-small.peck",
                     f"{ALIGN}{mode} -i pulses-large.peck")
