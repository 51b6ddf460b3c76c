"""Sockets against bare ZeroMQ, and the delay and cost of a live chain."""
import os
import shlex
import socket
from pathlib import Path

import numpy as np

FLOORS = Path(os.environ.get("PECK_BUILD", Path(__file__).resolve().parents[2] / "build")) / "bench"
RELAY, METRONOME = (shlex.quote(str(FLOORS / name)) for name in ("relay", "metronome"))
BLOCK_BYTES = 128 * 30 * 2
WARM_UP_BLOCKS = 3000
BLOCKS = 4000
ROUNDS = 2


def raw(channels):
    return f"acquire --raw int16 --rate 30000 --channel-count {channels}"


def chain(channels):
    return [f"{raw(channels)} --block 1", "downsample 1000", "notch 50",
            "bandpower --every 0.001 --method causal", "plot-export"]


def loopback(count):
    probes = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    addresses = ["tcp://%s:%d" % probe.getsockname() for probe in probes]
    for probe in probes:
        probe.close()
    return addresses


def together(commands):
    """One command that runs these side by side, and fails if any does. The first has its input."""
    starts = "".join(f"<&0 {command} & jobs+=($!); " for command in commands)
    return f'jobs=(); {starts}for job in "${{jobs[@]}}"; do wait "$job" || exit; done'


def throughput(bench):
    bench.shell("head -c 1200000000 /dev/urandom >big.raw; head -c 120000000 big.raw >usual.raw")
    for address in *loopback(1), "ipc://link":
        def ours(name):
            return together([f"{raw(100)} {name} -o {address}", f"frames --check {address}"])
        relays = [together([f"{RELAY} - {address} {size} <big.raw",
                            f"{RELAY} {address} nowhere {size}"])
                  for size in (1 << 16, 1 << 18, 1 << 20)]
        seconds, *floors = bench.in_turns([ours("big.raw"), *relays])
        bare = min(floors)
        bench.row(f"a stream through {address[:3]}, as a share of bare ZeroMQ's speed",
                  100 * bare / seconds, "%", f"{1.2 / seconds:.2f} against {1.2 / bare:.2f} GB/s",
                  at_least=80)
    bench.growth("a stream through ipc", ours("usual.raw"), ours("big.raw"))
    bench.shell(f"{raw(100)} usual.raw -o usual.peck; {raw(100)} big.raw -o big.peck; rm *.raw")
    bench.growth("frames", "frames usual.peck", "frames big.peck")
    bench.shell("rm *.peck")


def chains(bench):
    """The commands to be timed, by who runs the chain and what joins its five stages."""
    hops = loopback(4)
    ends = list(zip(["-", *hops], [*hops, "-"]))
    stages = chain(128)
    linked = [f"{stage} -i {source} -o {sink}" for stage, (source, sink) in zip(stages, ends)]
    # As on a rig, the source spools, and the filters after it need not.
    linked[0] = f"{linked[0]} --spool rig.peck"
    linked[1:-1] = [f"{stage} --no-spool" for stage in linked[1:-1]]
    relays = [f"{RELAY} {source} {'lines' if sink == '-' else sink} {BLOCK_BYTES}"
              for source, sink in ends]
    python = f"env OPENBLAS_NUM_THREADS=1 {bench.script('live_chain.py')}"
    names = "acquire", "downsample", "notch", "bandpower", "export"
    return {
        ("peck", "pipes"): " | ".join(stages),
        ("relays", "pipes"): f"{RELAY} - - {BLOCK_BYTES} | " * 4 + f"{RELAY} - lines {BLOCK_BYTES}",
        ("peck", "ZeroMQ"): together(linked),
        ("relays", "ZeroMQ"): together(relays),
        ("SciPy", "ZeroMQ"): together(f"{python} {name} {source} {sink}"
                                      for name, (source, sink) in zip(names, ends)),
    }


def delay(bench):
    """The chains take turns, and each has the median and the 99th percentile of its best round."""
    best = {}
    for _ in range(ROUNDS):
        for key, command in chains(bench).items():
            lines = bench.shell(f"{METRONOME} {BLOCK_BYTES} {WARM_UP_BLOCKS} {BLOCKS} "
                                + shlex.quote(command))
            bench.shell("rm -f rig.peck")
            percentiles = np.percentile(np.array(lines.split(), float), [50, 99])
            best[key] = np.minimum(best.get(key, np.inf), percentiles)
    for link in "pipes", "ZeroMQ":
        ours = best["peck", link]
        for name, own, bare, most in zip(("median", "99th percentile"), ours, best["relays", link],
                                         (2, 3)):
            bench.row(f"live delay over {link}, {name}, against bare relays", own / bare,
                      detail=f"{own:.0f} us against {bare:.0f} us", at_most=most)
        theirs = best["SciPy", "ZeroMQ"][0]
        bench.row(f"live delay over {link}, median: times lower than pyzmq and SciPy",
                  theirs / ours[0], detail=f"{ours[0]:.0f} us against {theirs:.0f} us", at_least=4)


def trigger_delay(bench):
    """The chain of `delay`, live and ending in a datagram, in turns with as many bare relays."""
    port = loopback(1)[0].rsplit(":", 1)[1]
    source, *filters, _ = chain(128)
    trigger = f"trigger -t power --when 1 --send time --max-age 60 --to udp://:{port} >/dev/null"
    commands = (" | ".join([f"{source} --follow", *filters, trigger]),
                f"{RELAY} - - {BLOCK_BYTES} | " * 4 + f"{RELAY} - {port} {BLOCK_BYTES}")
    rounds = [[np.percentile(np.array(bench.shell(
        f"{METRONOME} {BLOCK_BYTES} {WARM_UP_BLOCKS} {BLOCKS} {shlex.quote(command)} {port}"
    ).split(), float), [50, 99]) for command in commands] for _ in range(ROUNDS + 1)]
    for name, own, bare in zip(("median", "99th percentile"), *np.min(rounds, axis=0)):
        bench.row(f"sample to trigger's datagram, {name}, against bare relays", own / bare,
                  detail=f"{own:.0f} us against {bare:.0f} us", at_most=2)


def monitor(bench, seconds=20):
    """Eight rigs of 32 channels at 1 kHz in 10 ms blocks, and a browser that asks each second."""
    port = loopback(1)[0].rsplit(":", 1)[1]
    bench.shell("simulate bandit --lfp --trials 4 --channels 32 --rate 1000 -o day.peck")
    rigs = [f"acquire --realtime --to {seconds} day.peck | quality --every 3 --keep-signal | "
            f"bandpower --every 0.25 --method causal --keep-signal --tap ipc://rig{i} >/dev/null"
            for i in range(8)]
    watch = (f"/usr/bin/time -o cpu -f '%U %S' timeout --preserve-status -s INT {seconds} monitor "
             f"--http {port} " + " ".join(f"rig{i}=ipc://rig{i}" for i in range(8)))
    browser = (f"for _ in $(seq {seconds - 2}); do sleep 1; printf 'GET /rigs.json HTTP/1.0\\r\\n"
               f"Host: localhost\\r\\n\\r\\n' | (exec 3<>/dev/tcp/127.0.0.1/{port}; cat >&3; "
               "grep -q gamma <&3) || exit; done")
    bench.shell(together([*rigs, watch, f"bash -c {shlex.quote(browser)}"]))
    used = sum(map(float, (bench.folder / "cpu").read_text().split()))
    bench.row("the monitor of eight rigs, share of one core", 100 * used / seconds, "%", at_most=10)


def real_time(bench):
    """1024 channels in 1 ms blocks: paced for their cost, then unpaced for their memory."""
    stages = chain(1024)
    timed = " | ".join(f"/usr/bin/time -a -o cpu -f '%U %S' {stage}" for stage in stages)
    bench.shell(f"{METRONOME} {8 * BLOCK_BYTES} {WARM_UP_BLOCKS} {3 * BLOCKS} {shlex.quote(timed)}")
    used = sum(map(float, (bench.folder / "cpu").read_text().split()))
    bench.row("1024 channels at 30 kHz in real time, share of one core",
              100 * used / ((WARM_UP_BLOCKS + 3 * BLOCKS) / 1000), "%", at_most=50)

    def megabytes(seconds):
        feed = shlex.join(["bash", "-c", f"for _ in {{1..{seconds}}}; do cat second.raw; done"])
        return bench.megabytes([feed, *stages])
    bench.shell(f"head -c {8000 * BLOCK_BYTES} /dev/urandom >second.raw")
    short, long = megabytes(30), megabytes(600)
    bench.row("1024 channels: memory for ten minutes against half a minute", long / short,
              detail=f"{long:.1f} MB against {short:.1f} MB", at_most=1.1)


def run(bench):
    throughput(bench)
    delay(bench)
    trigger_delay(bench)
    monitor(bench)
    real_time(bench)
