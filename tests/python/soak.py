"""soak.py ANALYSE [TRIALS [SPEED [SEED]]]: eight simulated rigs, of which five come to grief.

Which rig has which fault, and when, is drawn at random. Each fault must reach the monitor, and each
recording that was not cut must give the bytes that its spool gives offline. By default it is short,
and allows for a busy machine. Given a length, it holds the monitor to 5 s, and memory to flat.
"""
import json
import os
import random
import signal
import socket
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

STRICT = len(sys.argv) > 2
TRIAL_SECONDS = 8.7  # about the mean
SHOWN_AS = {"absent": "absent", "killed": "failed", "restarted": "failed", "frozen": "silent",
            "mislabelled": "bad_trial"}


class Rig:
    def __init__(self, name, fault, trial):
        self.name, self.fault, self.trial = name, fault, trial
        self.process = self.struck = self.shown = None
        self.mended = False

    def start(self, trials, speed, seed):
        wrong = self.trial if self.fault == "mislabelled" else 0
        spool = f"{self.name}-{int(self.mended)}.peck"
        self.process = subprocess.Popen(
            f"simulate bandit --lfp --channels 2 --rate 1000 --trials {trials} --realtime "
            f"--speed {speed} --seed {seed} | derive --replace "
            f"\"choice=if(trial == {wrong}, 'timeout', choice)\" "
            f"-o ipc://{self.name} --spool {spool}",
            shell=True, start_new_session=True)

    def signal(self, number):
        os.killpg(self.process.pid, number)


def megabytes_under(pid):
    """The memory of all of a process's descendants."""
    family, total = {pid}, 0
    listed = subprocess.check_output(["ps", "-eo", "pid=,ppid=,rss=", "--sort=start_time,pid"])
    for line in listed.splitlines():
        child, parent, kilobytes = map(int, line.split())
        if parent in family:
            family.add(child)
            total += kilobytes
    return total / 1e3


def alarms():
    """When each rig first entered each state."""
    lines = Path("alarms").read_text().splitlines() if Path("alarms").exists() else []
    return {(rig, state): float(when) for rig, state, when in map(str.split, reversed(lines))}


def states(port):
    try:
        with urllib.request.urlopen(f"http://localhost:{port}/rigs.json", timeout=10) as page:
            return {rig["name"]: rig for rig in json.load(page)}
    except OSError:
        return {}


def step(rig, seen, restart):
    """Strikes a rig once it has done its trials, and mends it once the monitor has noticed."""
    if rig.struck is None and (seen.get("trials") or 0) >= rig.trial:
        rig.struck = time.time() - seen["trial_age"] * (rig.fault == "mislabelled")
        if rig.fault != "mislabelled":
            rig.signal(signal.SIGSTOP if rig.fault == "frozen" else signal.SIGKILL)
    rig.shown = rig.shown or alarms().get((rig.name, SHOWN_AS[rig.fault]))
    if rig.shown and rig.struck and not rig.mended:
        rig.mended = True
        if rig.fault == "frozen":
            rig.signal(signal.SIGCONT)
        elif rig.fault == "restarted":
            restart(rig)


def recordings_of(rig):
    return list(Path("live", rig.name).glob("*.peck"))


def check_results(analyse, rigs, trials):
    for rig in rigs:
        kept = recordings_of(rig)
        assert len(kept) == {"absent": 0, "restarted": 2}.get(rig.fault, 1), (rig.fault, kept)
        if rig.fault in ("killed", "restarted"):
            rows = Path(f"live/{rig.name}-trials.csv").read_text().splitlines()[1:]
            assert sum(row.startswith("1,") for row in rows) >= rig.trial
            assert sum(row.startswith("2,") for row in rows) == (len(kept) - 1) * (trials // 4)
    whole = [rig for rig in rigs if rig.fault in (None, "frozen", "mislabelled")]
    subprocess.run([analyse, *(f"{rig.name}={rig.name}-0.peck" for rig in whole)], check=True,
                   env={**os.environ, "OUT": "offline"})
    for rig in whole:
        for table in "power", "trials":
            live, offline = (Path(f"{run}/{rig.name}-{table}.csv").read_bytes()
                             for run in ("live", "offline"))
            assert live == offline, (rig.name, table)
        assert live.count(b"\n") == trials + 1
        assert live.count(b"unknown_choice") == (rig.fault == "mislabelled")


def is_over(rig, seen):
    """By default, a restarted rig's second recording may end before the monitor can join it."""
    if rig.fault == "restarted" and not STRICT:
        return len(recordings_of(rig)) == 2
    return rig.fault in ("absent", "killed") or seen.get("state") == "ended"


def run_day(analysis, rigs, port, trials, speed):
    """Returns the memory of the analysis, once a second."""
    memory = []
    deadline = time.monotonic() + 200 + 3 * trials * TRIAL_SECONDS / speed
    while time.monotonic() < deadline:
        seen = states(port)
        for rig in rigs:
            if rig.fault:
                step(rig, seen.get(rig.name, {}), lambda rig: rig.start(trials // 4, speed, 99))
        if all((rig.mended or not rig.fault) and is_over(rig, seen.get(rig.name, {}))
               for rig in rigs):
            return memory
        memory.append(megabytes_under(analysis.pid))
        time.sleep(0.5)
    raise AssertionError([(rig.fault, rig.struck, rig.shown, seen.get(rig.name, {}).get("state"))
                          for rig in rigs])


def main(analyse, trials=32, speed=20, seed=1):
    rng = random.Random(seed)
    faults = [*SHOWN_AS, None, None, None]
    rng.shuffle(faults)
    rigs = [Rig(f"rig{i}", fault, rng.randint(3, trials // 3)) for i, fault in enumerate(faults)]
    rows = [f"{rig.name},ipc://{rig.name}\n" for rig in rigs]
    Path("rigs.csv").write_text("".join(["rig,source\n", *rows]))
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    analysis = subprocess.Popen([analyse, "rigs.csv"], env={
        **os.environ, "OUT": "live", "HTTP": str(port),
        "ALARM": 'echo "$PECK_RIG $PECK_STATE $(date +%s.%N)" >>alarms'})
    try:
        for number, rig in enumerate(rigs):
            if rig.fault == "absent":
                rig.struck = time.time()
            else:
                rig.start(trials, speed, 10 * seed + number)
        memory = run_day(analysis, rigs, port, trials, speed)
        analysis.terminate()
        assert analysis.wait(100) == 1
    finally:
        analysis.kill()
        for rig in rigs:
            if rig.process and rig.process.poll() is None:
                rig.signal(signal.SIGKILL)
    delays = {rig.fault: round(rig.shown - rig.struck, 1) for rig in rigs if rig.fault}
    middle, late = (memory[len(memory) * percent // 100] for percent in (55, 90))
    print(f"seconds to the monitor: {delays}; memory {middle:.0f} MB, later {late:.0f} MB")
    check_results(analyse, rigs, trials)
    if STRICT:
        assert max(delays.values()) < 5 and late < 1.05 * middle


if __name__ == "__main__":
    main(sys.argv[1], *map(int, sys.argv[2:]))
