"""Seeds and runs fuzz targets: run.py [--seconds S] [--jobs N] FOLDER [TARGET...]

FOLDER has the program fuzz-targets. Each target keeps its corpus, its log and any input that it
fails on in FOLDER/TARGET. The seconds are of CPU time. Without them, it makes a fixed number of
runs from its seeds alone.
"""
import argparse
import contextlib
import os
import re
import resource
import shutil
import signal
import subprocess
import sys
import tempfile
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


def fuzz(folder, name, files, seconds):
    home = folder / name
    command = [folder / "fuzz-targets", f"--target={name}", f"--files={','.join(files)}", *LIMITS,
               *([] if seconds else ["-seed=1", f"-runs={SHORT_RUNS}"]), "-close_fd_mask=2",
               "-print_funcs=0", f"-artifact_prefix={home}/"]
    with tempfile.TemporaryDirectory() as scratch, open(home / "log", "w") as log:
        for path in files:
            Path(scratch, path).parent.mkdir(parents=True, exist_ok=True)
        child = subprocess.Popen([*command, home / "corpus"], cwd=scratch, stdout=log, stderr=log)
        if seconds:
            resource.prlimit(child.pid, resource.RLIMIT_CPU, (seconds, resource.RLIM_INFINITY))
        _, status, usage = os.wait4(child.pid, 0)
    passed = os.waitstatus_to_exitcode(status) in (0, -signal.SIGXCPU)
    said = (home / "log").read_text(errors="replace")
    runs = max(map(int, re.findall(r"(?m)^#(\d+)\t", said)), default=0)
    print(f"{name}: at least {runs} runs, {usage.ru_utime + usage.ru_stime:.0f} s of CPU,",
          "ok" if passed else "FAILED " + re.sub(r"(?m)^#\d+\t.*\n", "", said), flush=True)
    return passed


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--seconds", type=int)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("folder", type=lambda text: Path(text).resolve())
    parser.add_argument("targets", nargs="*", default=list(TARGETS))
    given = parser.parse_args()
    files = {name: prepare(given.folder, name, not given.seconds) for name in given.targets}
    with ThreadPoolExecutor(given.jobs) as pool:
        passed = list(pool.map(lambda name: fuzz(given.folder, name, files[name], given.seconds),
                               files))
    sys.exit(not all(passed))


if __name__ == "__main__":
    main()
