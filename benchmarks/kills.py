"""Kills runs at random moments, and checks what each leaves in the store and on the machine.

    python benchmarks/kills.py [--kills 300] [--seed 0]

SIGKILL goes to the controller, the agent, its keeper or a worker. A moment is a random point of a
random phase (setting up, a repeat, or the analysis and exit), or lies within a trial that would
last ten minutes. Every trial starts a pipeline and detaches a daemon.

After each kill no process of that run may be left. The store must list the run, hold the samples of
every repeat that a listener has noted outside it, and resume to the result of an undisturbed run.
Only descendants of the runs that are started here are signalled. Linux only.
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
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

import psutil

from benchctl import Execution, Store, history

REPEATS = 3
SAMPLES = 20_000  # enough for some kills to land within a write
VICTIMS = ("controller", "agent", "keeper", "worker")
#: A victim, and whether it is killed within a long trial. A third are.
KINDS = [(victim, is_long) for victim in VICTIMS for is_long in (False, False, True)]
PATIENCE = 30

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
import os, time

def main(trial):
    os.system("sleep 600 | cat & setsid sleep 600 &")
    if os.environ.get("KILLS_LONG") == f"{{trial.repeat}} {{trial.arm}}":
        os.symlink(str(os.getpid()), os.environ["KILLS_NOTES"] + ".long")
        os.system("sleep 600 | cat")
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


def start(folder, long_trial=""):
    notes = folder / "notes"
    notes.write_text("")
    (folder / "notes.long").unlink(missing_ok=True)
    return subprocess.Popen(
        [sys.executable, "-m", "benchctl", "run", "kills.yaml", "--store", "store"],
        cwd=folder,
        env=os.environ | {"KILLS_NOTES": str(notes), "KILLS_LONG": long_trial},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )


def reach(phase, process, folder):
    """Waits for a phase to begin, or the run to end. Each phase starts by noting one letter."""
    while (folder / "notes").stat().st_size <= phase and process.poll() is None:
        time.sleep(0.002)
    return time.monotonic()


def reach_long_trial(process, folder):
    """Returns the pid of its worker."""
    while not (folder / "notes.long").is_symlink():
        assert process.poll() is None
        time.sleep(0.002)
    return int(os.readlink(folder / "notes.long"))


def kill(victim, process, busy_worker, chance):
    """False if there was no such process at this moment."""
    if process.poll() is not None:
        return False
    if victim == "controller":
        chance.choice([os.kill, os.killpg])(process.pid, signal.SIGKILL)
        return True
    with suppress(psutil.NoSuchProcess):
        children = psutil.Process(process.pid).children()
        keepers = [child for child in children if "benchctl_agent" in " ".join(child.cmdline())]
        agents = [agent for keeper in keepers for agent in keeper.children()]
        workers = [
            worker
            for worker in (worker for agent in agents for worker in agent.children())
            if busy_worker in (None, worker.pid) and "benchctl_worker" in " ".join(worker.cmdline())
        ]
        if found := {"keeper": keepers, "agent": agents, "worker": workers}[victim]:
            chance.choice(found).kill()
            return True
    return False


def processes_of(folder):
    """Those of the run in this folder, known by a variable that they have inherited."""
    notes = str(folder / "notes")
    every = psutil.process_iter(["environ"])
    return [p for p in every if (p.info["environ"] or {}).get("KILLS_NOTES") == notes]


def check_nothing_is_left(folder):
    ends = time.monotonic() + PATIENCE
    while (left := processes_of(folder)) and time.monotonic() < ends:
        time.sleep(0.02)
    told = [process.cmdline() for process in left]
    for process in left:
        process.kill()
    assert not left, f"still running: {told}"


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
    assert entry.status in ("interrupted", "failed", "complete"), entry.status
    kept = stored_repeats(store.open(entry.id))
    assert finished <= kept <= finished + 1, f"{finished} repeats finished, {kept} were kept"
    assert Execution.resume(store.open(entry.id)).finish().status == "complete"
    assert stored_repeats(store.open(entry.id)) == REPEATS
    return f"{entry.status}, {kept} of {REPEATS} repeats"


def kill_runs(folder, kills, seed, kinds=KINDS):
    """By victim, moment and the state that it left, the number of kills."""
    for name, text in {"plugin.py": PLUGIN, "counting.py": MEASURE, "kills.yaml": SPEC}.items():
        (folder / name).write_text(text)
    chance, store, states = random.Random(seed), Store(folder / "store"), Counter()
    process = start(folder)
    times = [reach(phase, process, folder) for phase in range(REPEATS + 3)]
    assert process.wait() == 0
    lengths = [end - begin for begin, end in pairwise(times)]
    while states.total() < kills:
        victim, is_long = kinds[states.total() % len(kinds)]
        known, phase, busy_worker = set(store.ids()), chance.randrange(len(lengths)), None
        if is_long:
            process = start(folder, f"{chance.randrange(REPEATS)} {chance.choice([*LEVELS])}")
            busy_worker = reach_long_trial(process, folder)
            time.sleep(chance.uniform(0, 0.2))
        else:
            process = start(folder)
            reach(phase, process, folder)
            time.sleep(chance.uniform(0, lengths[phase]))
        try:
            was_killed = kill(victim, process, busy_worker, chance)
            code = process.wait(2 * PATIENCE)
        finally:
            process.kill()
            check_nothing_is_left(folder)
        assert code in ((0, -signal.SIGKILL) if victim == "controller" else (0, 3)), code
        if was_killed and code:  # a run that lost nothing that it needed does not count
            state = check(store, known, (folder / "notes").read_text().count("r"))
            states[victim, "in a long trial" if is_long else "at any moment", state] += 1
    assert start(folder).wait() == 0
    assert not list(store.runs.rglob(".*")), "the next run has left hidden files"
    return states


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--kills", type=int, default=300)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        states = kill_runs(Path(folder), arguments.kills, arguments.seed)
    for (victim, moment, state), count in sorted(states.items()):
        print(f"{count:5}  {victim:10}  {moment:15}  {state}")
    print(f"{states.total():5}  kills; no process was left, and every run kept its repeats")


if __name__ == "__main__":
    main()
