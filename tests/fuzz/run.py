"""Seeds and runs fuzz targets: run.py [--seconds S] [--jobs N] FOLDER [TARGET...]

FOLDER has the program fuzz-targets. Each target keeps its corpus, its log and any input that it
fails on in FOLDER/TARGET. Without --seconds, it makes a fixed number of runs from its seeds alone.
"""
import argparse
import contextlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import log_seeds  # noqa: F401 (it adds to TARGETS)
from seeds import PART_MARK, TARGETS

SHORT_RUNS = 10000
# No input of this size can honestly need more memory at once, or longer, than these.
LIMITS = ["-len_control=50", "-max_len=8192", "-malloc_limit_mb=128", "-timeout=60"]


def make_seeds(name):
    """The seeds, and the files that their parts stand for."""
    generate, source = TARGETS[name]
    if source is None:
        return list(generate()), []
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        cases = [({str(path): path.read_bytes() for path in Path().rglob("*") if path.is_file()},
                  choices) for choices in generate()]
    files = [source, *sorted({path for contents, _ in cases for path in contents} - {source})]
    return [PART_MARK.join(contents.get(path, b"") for path in files) + bytes([choices])
            for contents, choices in cases], files


def prepare(folder, name, afresh):
    corpus = folder / name / "corpus"
    if afresh:
        shutil.rmtree(corpus, ignore_errors=True)
    corpus.mkdir(parents=True, exist_ok=True)
    seeds, files = make_seeds(name)
    for number, seed in enumerate(seeds):
        (corpus / f"seed-{number}").write_bytes(seed)
    return files


def fuzz(folder, name, files, length):
    home = folder / name
    command = [folder / "fuzz-targets", f"--target={name}", f"--files={','.join(files)}", *LIMITS,
               *length, "-close_fd_mask=2", "-print_funcs=0", "-print_final_stats=1",
               f"-artifact_prefix={home}/"]
    started = time.monotonic()
    with tempfile.TemporaryDirectory() as scratch, open(home / "log", "w") as log:
        for path in files:
            Path(scratch, path).parent.mkdir(parents=True, exist_ok=True)
        child = subprocess.Popen([*command, home / "corpus"], cwd=scratch, stdout=log, stderr=log)
        _, status, usage = os.wait4(child.pid, 0)
    said = (home / "log").read_text(errors="replace")
    runs = "".join(re.findall(r"executed_units: (\d+)", said))
    print(f"{name}: {runs} runs, {time.monotonic() - started:.0f} s,",
          f"{usage.ru_utime + usage.ru_stime:.0f} s of CPU, {'FAILED' if status else 'ok'}",
          *([re.sub(r"(?m)^#\d+\t.*\n", "", said)] if status else []), flush=True)
    return status == 0


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--seconds", type=int)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("folder", type=lambda text: Path(text).resolve())
    parser.add_argument("targets", nargs="*", default=list(TARGETS))
    given = parser.parse_args()
    length = ([f"-max_total_time={given.seconds}"] if given.seconds
              else ["-seed=1", f"-runs={SHORT_RUNS}"])
    files = {name: prepare(given.folder, name, not given.seconds) for name in given.targets}
    with ThreadPoolExecutor(given.jobs) as pool:
        passed = list(pool.map(lambda name: fuzz(given.folder, name, files[name], length), files))
    sys.exit(not all(passed))


if __name__ == "__main__":
    main()
