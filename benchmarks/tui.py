"""The terminal UI's first paint beside an empty Textual app's, and its effect on a measurement.

    python benchmarks/tui.py [paint] [call] [stream] [--runs N] [--rounds N] [--pairs N]

All run the real command on a pseudo-terminal of 160x50, so they need Linux or macOS.
"""

import argparse
import fcntl
import os
import select
import statistics
import struct
import subprocess
import sys
import tempfile
import termios
import time
from pathlib import Path

import benchctl
from benchctl import history
from benchctl.analysis import stats
from benchctl_reports.text import numbers, wording

BENCHCTL = [sys.executable, "-m", "benchctl"]
EMPTY_APP = """
from textual.app import App
from textual.widgets import Static

class Empty(App):
    def compose(self):
        yield Static("painted")

Empty().run()
"""
SPEC = """
name: probe
description: The probe's plan.
benchmarks:"""
CALL = """
  - name: call
    scenario: python.call
    params: {call: "builtins:sorted"}
    arms:
      short: {args: ["the quick brown fox jumps over the lazy dog"]}
      long: {args: ["the quick brown fox jumps over the lazy dog, and runs off"]}
    repeats: 20
"""
STREAM = """
  - name: stream
    scenario: lsl.stream
    params: {channels: 64, rate: 1000 Hz, duration: 1 s, link: local}
    arms:
      plain: {security: none}
      sealed: {security: chacha20-poly1305}
    repeats: 6
"""


class Terminal:
    """A program on a pseudo-terminal, whose output is read as fast as it comes."""

    def __init__(self, command, folder):
        self._ours, theirs = os.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 50, 160, 0, 0))
        self.started = time.perf_counter()
        self.process = subprocess.Popen(
            command, stdin=theirs, stdout=theirs, stderr=theirs, cwd=folder
        )
        os.close(theirs)
        self._seen = b""

    def wait_for(self, text):
        """Seconds from the start, or from the last key, until the text was drawn."""
        while text.encode() not in self._seen:
            if not select.select([self._ours], [], [], 120)[0]:
                raise TimeoutError(f"'{text}' did not appear")
            self._seen = self._seen[-100:] + os.read(self._ours, 1 << 20)
        return time.perf_counter() - self.started

    def press(self, key):
        self._seen, self.started = b"", time.perf_counter()
        os.write(self._ours, key.encode())

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self._ours)


def fill(folder, runs):
    """Copies of one real run, without its samples. The index is built here, as use builds it."""
    store = benchctl.Store(folder / ".benchctl")
    if not store.ids():
        plan = benchctl.make_plan(folder / "a.yaml", benchctl.Options(repeats=3))
        benchctl.Execution.start(plan, store).finish()
    model = store.open(store.ids()[-1])
    files = {name: (model.folder / name).read_text() for name in ("run.json", "result.json")}
    for number in range(len(store.ids()), runs):
        copy = store.runs / f"20250101-000000-{number:06x}"
        copy.mkdir()
        for name, text in files.items():
            (copy / name).write_text(text.replace(model.id, copy.name))
    return len(history.list_runs(store))


def paint(folder, runs, rounds):
    stored = fill(folder, runs)
    times = {}
    for _ in range(rounds + 1):
        with Terminal([sys.executable, "-c", EMPTY_APP], folder) as empty:
            taken = {"an empty Textual app: first paint": empty.wait_for("painted")}
        with Terminal(BENCHCTL, folder) as app:
            taken["benchctl: first paint, with the list of specs"] = app.wait_for("ethernet")
            taken["benchctl: the first spec's plan"] = app.wait_for("The probe's plan.")
            app.wait_for("last run")
            app.press("3")
            taken["from the key 3 to the list of runs"] = app.wait_for(f"{stored:,} runs")
        for name, seconds in taken.items():
            times.setdefault(name, []).append(seconds)
    print(f"{stored:,} runs in the store; median of {rounds} rounds after a warm-up")
    base = statistics.median(next(iter(times.values()))[1:])
    for name, (_, *seconds) in times.items():
        median, spread = statistics.median(seconds), f"{min(seconds):.2f} to {max(seconds):.2f}"
        print(f"  {name:48} {median:.2f} s ({spread})  {median / base:.2f}x")


def measure(folder, way):
    store = benchctl.Store(folder / ".benchctl")
    if way == "TUI":
        with Terminal(BENCHCTL, folder) as app:
            app.wait_for("The probe's plan.")
            app.press("r")
            app.wait_for("1 case")
            app.press("\r")
            app.wait_for("100%")
    else:
        subprocess.run([*BENCHCTL, "run", "a.yaml"], cwd=folder, check=True, capture_output=True)
    return store.open().result()


def overhead(folder, metric, rounds):
    """The TUI between two runs from the command line, whose own agreement is the yardstick."""
    print(f"{metric} of the second arm, and its overhead (95% intervals)")
    agreements, controls, gaps = [], [], []
    for _ in range(rounds):
        rows = []
        for way in ("command line", "TUI", "command line"):
            row = next(r for r in measure(folder, way).results if r.metric == metric and r.versus)
            rows.append(row.versus)
            print(f"  {way:13} {wording.value(row):28} {wording.change(row.versus, row.unit)}")
        before, tui, after = rows
        agreements += [overlap(before, tui), overlap(tui, after)]
        controls.append(overlap(before, after))
        gaps.append(tui.relative - (before.relative + after.relative) / 2)
    print(f"  TUI and command line overlap in {sum(agreements)} of {len(agreements)} pairs")
    print(f"  two command lines overlap in {sum(controls)} of {len(controls)}")
    gap = stats.one_sample_t(gaps)
    print(f"  TUI less command line: {numbers.estimate(gap.estimate, gap.interval, 'ratio', True)}")


def overlap(first, second):
    lows, highs = zip(first.relative_interval, second.relative_interval, strict=True)
    return max(lows) <= min(highs)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", default=["paint", "call", "stream"])
    parser.add_argument("--runs", type=int, default=10_000)
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--triples", type=int, default=10)
    parser.add_argument("--keep", type=Path, help="keep the large store here, for the next time")
    arguments = parser.parse_args()
    for name in ("BENCHCTL_STORE", "PYTHONDONTWRITEBYTECODE"):
        os.environ.pop(name, None)
    for part in arguments.parts:
        with tempfile.TemporaryDirectory() as scratch:
            folder = (part == "paint" and arguments.keep) or Path(scratch)
            folder.mkdir(exist_ok=True)
            (folder / "a.yaml").write_text(SPEC + (STREAM if part == "stream" else CALL))
            if part == "paint":
                paint(folder, arguments.runs, arguments.rounds)
            else:
                overhead(folder, "latency" if part == "stream" else "time", arguments.triples)


if __name__ == "__main__":
    main()
