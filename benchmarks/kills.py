"""Kills runs at random moments, and checks what each leaves in the store.

    python benchmarks/kills.py [--kills 100] [--seed 0]

A listener notes each finished repeat outside the store. After each SIGKILL, the store must list
the run, hold the samples of every noted repeat, and resume to the result of an undisturbed run.
A moment is a random point of a random phase: setting up, a repeat, or the analysis and exit.
POSIX only.
"""

import argparse
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from itertools import pairwise
from pathlib import Path

from benchctl import Execution, Store, history

REPEATS = 3
SAMPLES = 20_000  # enough for some kills to land within a write

PLUGIN = '''
import os
from benchctl import Metric, Params, RepeatFinished, RunStarted, Scenario, hookimpl

def note(text):
    if path := os.environ.get("KILLS_NOTES"):
        with open(path, "a") as file:
            file.write(text)

class Known(Params):
    level: int = 0

class Counting(Scenario):
    """Records samples that can be predicted."""
    name, module, params, metrics = "counting", "counting", Known, (Metric("n", "count"),)

@hookimpl
def benchctl_scenarios():
    return [Counting()]

@hookimpl
def benchctl_event(event):
    if isinstance(event, RunStarted | RepeatFinished):
        note("s" if isinstance(event, RunStarted) else "r")

note("l")
'''
MEASURE = f"""
def main(trial):
    trial.record("n", [trial.params["level"] + trial.repeat] * {SAMPLES})
"""
LEVELS = {"a": 100, "b": 200}
SPEC = f"""
plugins: [plugin.py]
benchmarks:
  - scenario: counting
    arms: {{a: {{level: {LEVELS["a"]}}}, b: {{level: {LEVELS["b"]}}}}}
    repeats: {REPEATS}
"""


def start(folder):
    notes = folder / "notes"
    notes.write_text("")
    return subprocess.Popen(
        [sys.executable, "-m", "benchctl", "run", "kills.yaml", "--store", "store"],
        cwd=folder,
        env=os.environ | {"KILLS_NOTES": str(notes)},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )


def reach(phase, process, folder):
    """Waits for a phase to begin, or the run to end. Each phase starts by noting one letter."""
    while (folder / "notes").stat().st_size <= phase and process.poll() is None:
        time.sleep(0.002)
    return time.monotonic()


def stored_repeats(run):
    """How many whole repeats the run has, each checked sample by sample."""
    rows = run.result().results
    counts = {len(row.repeats) for row in rows} or {0}
    for row in rows:
        for repeat, series in enumerate(run.series(row)):
            assert list(series.values) == [LEVELS[row.arm] + repeat] * SAMPLES
    [count] = counts
    return count


def check(store, known, finished):
    """Says what state the kill left."""
    entries = history.list_runs(store)
    assert not [entry.problem for entry in entries if entry.problem]
    assert {entry.id for entry in entries} >= known
    new = [entry for entry in entries if entry.id not in known]
    if not new:
        assert finished == 0
        return "no run yet"
    [entry] = new
    assert entry.status in ("interrupted", "complete"), entry.status
    kept = stored_repeats(store.open(entry.id))
    assert finished <= kept <= finished + 1, f"{finished} repeats finished, {kept} were kept"
    assert Execution.resume(store.open(entry.id)).finish().status == "complete"
    assert stored_repeats(store.open(entry.id)) == REPEATS
    return f"{entry.status}, {kept} of {REPEATS} repeats"


def kill_runs(folder, kills, seed):
    for name, text in {"plugin.py": PLUGIN, "counting.py": MEASURE, "kills.yaml": SPEC}.items():
        (folder / name).write_text(text)
    chance, store, states = random.Random(seed), Store(folder / "store"), Counter()
    process = start(folder)
    times = [reach(phase, process, folder) for phase in range(REPEATS + 3)]
    assert process.wait() == 0
    lengths = [end - begin for begin, end in pairwise(times)]
    while states.total() < kills:
        known, phase = set(store.ids()), chance.randrange(len(lengths))
        process = start(folder)
        reach(phase, process, folder)
        time.sleep(chance.uniform(0, lengths[phase]))
        if process.poll() is None:
            chance.choice([os.kill, os.killpg])(process.pid, signal.SIGKILL)
        assert process.wait() in (0, -signal.SIGKILL)
        if process.returncode:  # a run that ended first does not count
            states[check(store, known, (folder / "notes").read_text().count("r"))] += 1
    return states


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        states = kill_runs(Path(folder), arguments.kills, arguments.seed)
    for state, count in sorted(states.items()):
        print(f"{count:5}  {state}")
    print(f"{states.total():5}  kills; every store opened, kept its repeats and resumed")


if __name__ == "__main__":
    main()
