"""Runs a guide under docs/, or a man page, in the current folder, and checks what it shows.

    check_guide.py PAGE [--update]

Each `sh` block is run, and must print what the `text` block straight after it shows, or nothing if
there is none. --update writes the real output into those blocks instead.

After a sentence that ends "reads `FILE`:", the last cell of each row of a table is a command that
must succeed on that file.

In a man page, only the examples that are followed by "This prints:" are run.

Numbers may be off by 1% and by one in their last digit, since CPUs and compilers round differently.
A Markov chain turns such differences into other draws, so after the line <!-- sampled --> numbers
may be off by a fifth of the largest in their row.
"""

import re
import subprocess
import sys
from decimal import Decimal
from functools import partial
from pathlib import Path

STEP = re.compile(
    r"(?P<sampled><!-- sampled -->\n)?"
    r"```sh\n(?P<script>.*?)```\n(?:\n```text\n(?P<shown>.*?)```\n)?"
    r"|reads `(?P<input>[\w.]+)`:\n\n(?P<table>(?:\|[^\n]*\n)+)",
    re.DOTALL,
)
MAN_STEP = re.compile(
    r"^\.Bd -literal.*\n(?P<script>(?:[^.].*\n)+)\.Ed\n"
    r"\.Pp\nThis prints:\n\.Bd -unfilled -offset indent\n(?P<shown>(?:[^.].*\n)*)",
    re.MULTILINE,
)
ROFF_ESCAPES = {r"\&": "", r"\-": "-", r"\(aq": "'", r"\(dq": '"', r"\e": "\\"}
NUMBER = re.compile(r"-?\d+(?:\.\d+)?(?:e[-+]\d+)?")
FUNCTION = re.compile(r"^\w+\(\) \{(?: [^\n]*|\n.*?^)\}\n", re.MULTILINE | re.DOTALL)
PRELUDE = "set -euo pipefail\n"


def run(script):
    """What a script prints. On a busy machine, a socket may add that it is waiting."""
    errors = None if "ipc://" in script else subprocess.STDOUT
    done = subprocess.run(
        ["bash", "-c", PRELUDE + script],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=errors,
        encoding="utf-8",
        check=False,
    )
    if done.returncode != 0:
        sys.exit(f"{script}\nexited with {done.returncode}:\n{done.stdout}")
    return done.stdout


def lines_agree(shown, printed, sampled):
    """The same words, and nearly the same numbers."""
    shown, printed = (line.replace("−", "-") for line in (shown, printed))
    if NUMBER.sub("#", shown).split() != NUMBER.sub("#", printed).split():
        return False
    wanted, got = ([Decimal(n) for n in NUMBER.findall(line)] for line in (shown, printed))
    noise = max(map(abs, wanted), default=0) / 5 if sampled else 0
    for number, other in zip(wanted, got):
        exponent = number.as_tuple().exponent
        rounding = abs(number) / 100 + Decimal(10) ** exponent if exponent else 0
        if abs(number - other) > max(rounding, noise):
            return False
    return True


def outputs_agree(shown, printed, sampled):
    shown, printed = shown.splitlines(), printed.splitlines()
    return len(shown) == len(printed) and all(
        lines_agree(*pair, sampled) for pair in zip(shown, printed)
    )


def run_table(table, source):
    for row in table.splitlines()[2:]:
        command = re.fullmatch(r".*\| `([^`]+)` \|", row)[1]
        run(f"{command} <{source} >/dev/null")


def is_outdated(step, printed, sampled=False):
    """Whether to rewrite a step's output. Unless that was asked for, a difference is a failure."""
    if outputs_agree(step["shown"] or "", printed, sampled):
        return False
    if "--update" not in sys.argv:
        sys.exit(f"{step[0]}\nreally prints:\n{printed}")
    return True


def follow_guide(step, functions):
    """The step as it should stand. Shell functions last from one step to the next."""
    if step["table"]:
        run_table(step["table"], step["input"])
        return step[0]
    printed = run("".join(functions) + step["script"])
    functions.extend(FUNCTION.findall(step["script"]))
    if not is_outdated(step, printed, step["sampled"]):
        return step[0]
    block = f"\n```text\n{printed}```\n" if printed else ""
    return step.string[step.start():step.end("script")] + "```\n" + block


def follow_man_page(step):
    script = step["script"]
    for escape, letter in ROFF_ESCAPES.items():
        script = script.replace(escape, letter)
    printed = run(script).replace("−", "-")
    if not is_outdated(step, printed):
        return step[0]
    return step.string[step.start():step.start("shown")] + printed


def main():
    page = Path(sys.argv[1])
    text = page.read_text(encoding="utf-8")
    if page.suffix == ".md":
        updated, steps = STEP.subn(partial(follow_guide, functions=[]), text)
    else:
        updated, steps = MAN_STEP.subn(follow_man_page, text)
    if updated != text:
        page.write_text(updated, encoding="utf-8")
    print(steps, "steps")


if __name__ == "__main__":
    main()
