"""`benchctl time` beside hyperfine and `python -m timeit`: how soon it answers, and what it reads.

    python benchmarks/one_line.py [--rounds N] [--only GLOB]

Every tool has its defaults, and its time is that of its whole commands. The tools take turns.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import chdir
from fnmatch import fnmatch
from functools import partial
from pathlib import Path
from statistics import median

COMMANDS = {
    "commands: sleep": ("sleep 0.01", "sleep 0.011"),
    "commands: gzip": ("gzip -3 -c numbers", "gzip -4 -c numbers"),
}
#: A set-up, and two statements.
STATEMENTS = {
    "statements: 20 ns": ("a, b = 1.5, 2.5", "a * b", "a ** b"),
    "statements: 10 us": ("x = list(range(1000))", "sorted(x)", "max(x)"),
    "statements: 10 ms": ("x = range(500_000)", "sum(x)", "max(x)"),
    "statements: numpy": ("import numpy; x = numpy.arange(1000.0)", "x.sum()", "x @ x"),
}


def timed(command):
    started = time.perf_counter()
    done = subprocess.run(command, check=True, capture_output=True, text=True)
    return time.perf_counter() - started, done.stdout


def benchctl(*arguments):
    """Its seconds, and each arm's value."""
    seconds, _ = timed([sys.executable, "-m", "benchctl", "time", *arguments])
    _, shown = timed([sys.executable, "-m", "benchctl", "show", "time", "--json"])
    return seconds, [r["value"] for r in json.loads(shown)["results"] if r["metric"] == "time"]


def hyperfine(*commands):
    seconds, _ = timed(["hyperfine", "--export-json", "times.json", *commands])
    return seconds, [r["median"] for r in json.loads(Path("times.json").read_text())["results"]]


def timeit(setup, *statements):
    """The median of its five timings, where it would print the best."""
    total, values = 0.0, []
    for statement in statements:
        command = [sys.executable, "-m", "timeit", "-vv", "-u", "sec", "-s", setup, statement]
        seconds, said = timed(command)
        raw = re.findall(r"(\S+) sec", re.search("raw times:.*", said)[0])
        loops = int(re.search(r"(\d+) loops?, best", said)[1])
        total += seconds
        values.append(median(map(float, raw)) / loops)
    return total, values


def compare(name, ours, theirs, rounds):
    pairs = [(ours(), theirs()) for _ in range(rounds)]
    own, other = (median(pair[side][0] for pair in pairs) for side in (0, 1))
    later = sum(mine[0] > peer[0] for mine, peer in pairs)
    readings = (median(mine[1][at] / peer[1][at] for mine, peer in pairs) for at in (0, 1))
    print(
        f"{name:20}{own:9.2f} s{other:7.2f} s{own / other:7.2f}{later:5}/{rounds:<4}"
        + ", ".join(f"{reading:.2f}" for reading in readings),
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", default="*", metavar="GLOB")
    given = parser.parse_args()
    Path("numbers").write_text("".join(f"{number}\n" for number in range(70_000)))
    benchctl("--python", "pass", "--repeats", "1")  # so that its bytecode is cached, as timeit's is
    print(f"{'':20}{'benchctl':>11}{'peer':>9}{'ratio':>7}{'later':>7}   values over the peer's")
    for name, case in (COMMANDS | STATEMENTS).items():
        if not fnmatch(name, given.only):
            continue
        if name in STATEMENTS:
            ours, theirs = partial(benchctl, "--python", "--setup", *case), partial(timeit, *case)
        elif shutil.which("hyperfine"):
            ours, theirs = partial(benchctl, *case), partial(hyperfine, *case)
        else:
            print(f"{name:20}needs hyperfine")
            continue
        compare(name, ours, theirs, given.rounds)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        os.environ["BENCHCTL_STORE"] = os.path.join(folder, "store")
        main()
