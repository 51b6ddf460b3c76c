"""A closed loop: after each trial, the task is told what the model expects the animal to do next.

    python3 next_choice.py

The task writes each trial as a line of JSON, and gets the odds back as a datagram.
"""
import json
import random
import socket
import subprocess

PAYS: dict[str, float] = {"left": 0.8, "right": 0.2}  # each side's chance of a reward

inbox = socket.socket(type=socket.SOCK_DGRAM)
inbox.bind(("127.0.0.1", 0))
inbox.settimeout(10)  # a real task would go on without the odds

loop = subprocess.Popen(
    "acquire --follow | qlearn --running --arms left,right |"
    f"trigger --when 1 --max-age 5 --send trial,next_p_left --to udp://:{inbox.getsockname()[1]}"
    "  -o session.peck",
    shell=True, stdin=subprocess.PIPE, text=True, bufsize=1)
assert loop.stdin

random.seed(1)
for trial in range(1, 61):
    # A stand-in for the animal, which comes to prefer the left.
    choice: str = "left" if random.random() < min(0.5 + trial / 80, 0.9) else "right"
    reward: bool = random.random() < PAYS[choice]
    print(json.dumps({"trial": trial, "choice": choice, "reward": reward}), file=loop.stdin)

    # The odds are null until there are enough trials to fit the model.
    odds: float | None = json.loads(inbox.recv(1000))["next_p_left"]
    shown: str = "unknown" if odds is None else f"{odds:.2f}"
    print(f"trial {trial}: chose {choice}; chance of left next: {shown}")
loop.stdin.close()
raise SystemExit(loop.wait())
