"""A closed loop: a task that rewards the animal for each burst of gamma.

    python3 reward_gamma.py

The task is the function `task`. The rest stands in for an amplifier, and starts the pipeline.
"""
import json
import math
import random
import socket
import struct
import subprocess
import time

RATE: int = 1000  # samples a second
BLOCK: int = 10  # samples that the amplifier sends at once
BURSTS: list[float] = [1.0, 2.2, 3.4]  # when each starts, in seconds

# The task listens on a free port of this machine, and never waits for a message.
inbox = socket.socket(type=socket.SOCK_DGRAM)
inbox.bind(("127.0.0.1", 0))
inbox.setblocking(False)

loop = subprocess.Popen(
    f"acquire --follow --raw float32 --channel-count 1 --rate {RATE} |"
    "bandpower --every 0.01 --method causal --band gamma=40,80 |"
    "trigger -t power --when 'gamma_power > 10' --refractory 0.8 --send time"
    f"  --to udp://:{inbox.getsockname()[1]} -o triggers.peck",
    shell=True, stdin=subprocess.PIPE, bufsize=0)
assert loop.stdin


def task() -> None:
    """Opens the feeder if a message has come."""
    try:
        message: dict[str, float] = json.loads(inbox.recv(1000))
    except BlockingIOError:
        return
    print(f"reward at {message['time']:.2f} s")


def microvolts(now: float) -> float:
    """Noise, with 0.3 s of 60 Hz in each burst."""
    bursting: bool = any(0 <= now - start < 0.3 for start in BURSTS)
    return random.gauss(0, 10) + bursting * 60 * math.sin(2 * math.pi * 60 * now)


began: float = time.monotonic()
for first in range(0, 4 * RATE, BLOCK):
    time.sleep(max(0, began + (first + BLOCK) / RATE - time.monotonic()))
    if first / RATE in BURSTS:
        print(f"burst at {first / RATE:.2f} s")
    samples: list[float] = [microvolts((first + i) / RATE) for i in range(BLOCK)]
    loop.stdin.write(struct.pack(f"<{BLOCK}f", *samples))
    task()
loop.stdin.close()
raise SystemExit(loop.wait())
