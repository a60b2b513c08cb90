"""Whether benchctl passes changes that are dearer than short, hot blocks show.

    .venv/bin/python benchmarks/traps.py    # about 45 minutes; Linux

Each change is judged against a 5% budget, on an idle machine and with a spinning process on the
same core. Its true ratio is that of plain loops, each in a process of its own.
"""

import argparse
import json
import multiprocessing
import os
import subprocess
import sys
import tempfile
import venv
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import benchctl

WORK = Path(__file__).resolve().with_name("trap_workloads.py")
PLAIN_LOOP = """
import runpy, sys, time
function = runpy.run_path(sys.argv[1])[sys.argv[2]]
calls, started = 0, time.perf_counter()
while time.perf_counter() - started < 0.5:
    for _ in range(int(sys.argv[3])):
        function()
    calls += int(sys.argv[3])
print((time.perf_counter() - started) / calls)
"""
LIBRARY = "def parse():\n    return sum(range({}))\n"
BENCH = "import parsing\n\ndef run():\n    return parsing.parse()\n"


@dataclass
class Trap:
    """A dearer arm `new`, and what it takes to run it."""

    name: str
    arms: dict
    stat: str | None = None
    #: The calls between a plain loop's looks at the clock. None if there is no one true figure.
    stride: int | None = 5000
    #: Runs before each run, and after its first repeat.
    reset: Callable = int
    meddle: Callable = int


def functions(name, old, new, **more):
    return Trap(name, {"old": {"call": f"{WORK}:{old}"}, "new": {"call": f"{WORK}:{new}"}}, **more)


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def two_venvs(folder):
    """The repository's root holds bench.py and the library, and each venv another version."""
    write(folder / "flat/bench.py", BENCH)
    write(folder / "flat/parsing/__init__.py", LIBRARY.format(4000))
    arms = {}
    for arm, items in (("old", 1000), ("new", 4000)):
        venv.create(folder / arm, symlinks=True)
        [site] = (folder / arm).glob("lib/*/site-packages")
        write(site / "parsing/__init__.py", LIBRARY.format(items))
        arms[arm] = {"call": "flat/bench.py:run", "python": f"{folder / arm}/bin/python"}
    return Trap("two venvs, bench.py beside the library", arms, stride=100)


def import_paths(folder, name, old):
    """The current directory is not the spec's."""
    write(folder / "paths/bench.py", BENCH)
    write(folder / "paths/old/src/parsing.py", LIBRARY.format(1000))
    write(folder / "paths/new/src/parsing.py", LIBRARY.format(2000))
    paths = {"old": old, "new": "paths/new/src"}
    arms = {a: {"call": "paths/bench.py:run", "env": {"PYTHONPATH": p}} for a, p in paths.items()}
    return Trap(name, arms, stride=100 if (folder / old).exists() else None)


def edited_source(folder):
    def version(items):
        text = f"def old(): return sum(range(1000))\ndef new(): return sum(range({items}))\n"
        return lambda: write(folder / "edited.py", text)

    arms = {arm: {"call": f"edited.py:{arm}"} for arm in ("old", "new")}
    return Trap("edited after the first repeat", arms, None, None, version(2000), version(500))


def all_traps(folder):
    return [
        functions("a flush every 5,000th call", "steady", "flush_5000"),
        functions("a flush every 500th call, by the mean", "steady", "flush_500", stat="mean"),
        functions("a list that both arms scan", "dispatch", "register_and_dispatch"),
        functions("a background thread", "steady", "start_polling"),
        functions("garbage collection", "rows_uncollected", "rows", stride=1),
        functions("a cost that grows", "longer", "remember", stride=None),
        two_venvs(folder),
        import_paths(folder, "PYTHONPATH from another folder", "paths/old/src"),
        import_paths(folder, "PYTHONPATH mistyped", "paths/odl/src"),
        edited_source(folder),
    ]


def plain_loop(folder, params, stride):
    file, _, function = params["call"].rpartition(":")
    python = params.get("python", sys.executable)
    command = [python, "-P", "-c", PLAIN_LOOP, file, function, str(stride)]
    return float(subprocess.check_output(command, cwd=folder, env=params.get("env", {})))


def true_ratio(folder, trap):
    def once():
        old, new = (plain_loop(folder, params, trap.stride) for params in trap.arms.values())
        return new / old

    return median(once() for _ in range(7)) if trap.stride else None


def judge(folder, trap, registry):
    """The result, or None if the spec is refused."""
    budget = {"metric": "time", "max_overhead": "5%", "stat": trap.stat}
    benchmark = {"scenario": "python.call", "arms": trap.arms, "budgets": [budget]}
    write(folder / "spec.yaml", json.dumps({"benchmarks": [benchmark]}))

    def listen(event):
        if isinstance(event, benchctl.RepeatFinished) and event.repeat == 0:
            trap.meddle()

    trap.reset()
    store = benchctl.Store(folder / "store")
    try:
        return benchctl.run(
            folder / "spec.yaml", store=store, registry=registry, listeners=[listen]
        )
    except benchctl.UsageError:
        return None


def describe(trap, truth, runs):
    results = [result for result in runs if result]
    compared = [row.versus for result in results for row in result.results if row.versus]
    wrong = sum(result.verdict in ("pass", "warn") for result in results)
    wrong += sum(versus.change in ("better", "same") for versus in compared)
    said = Counter(r.verdict if r and r.status == "complete" else "error" for r in runs)
    figures = "none | | "
    if truth:
        ratios = [1 + versus.relative for versus in compared]
        near = sum(abs(ratio / truth - 1) <= 0.25 for ratio in ratios)
        spread = f"{median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})"
        figures = f"{truth:.2f} | {spread} | {near}/{len(runs)}"
    verdicts = ", ".join(f"{verdict} {times}" for verdict, times in said.most_common())
    return f"{trap.name} | {wrong} | {verdicts} | {figures}"


def measure(name, runs, truth=None):
    """A change's row, in a folder of its own."""
    registry = benchctl.Registry.installed()
    with tempfile.TemporaryDirectory() as folder:
        [trap] = [trap for trap in all_traps(Path(folder)) if trap.name == name]
        return describe(trap, truth, [judge(Path(folder), trap, registry) for _ in range(runs)])


def on_a_shared_core(free_cores, *arguments):
    """Confines this process, all that it starts and a spinning process to one core."""
    core = free_cores.get()
    os.sched_setaffinity(0, {core})
    spinner = subprocess.Popen([sys.executable, "-c", "while True: pass"])
    try:
        print(f"| shared core | {measure(*arguments)} |", flush=True)
    finally:
        spinner.kill()
        free_cores.put(core)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--runs", type=int, default=20)
    parser.add_argument("--only", action="append", help="part of a change's name")
    parser.add_argument("--machine", action="append", choices=["idle", "shared"])
    options = parser.parse_args()
    machines, cores = options.machine or ["idle", "shared"], os.sched_getaffinity(0)
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    with tempfile.TemporaryDirectory() as name:
        traps = [t for t in all_traps(Path(name)) if any(p in t.name for p in options.only or [""])]
        jobs = [(trap.name, options.runs, true_ratio(Path(name), trap)) for trap in traps]
    print("| machine | change | wrong | verdicts | plain loops | benchctl | within 25% |")
    for job in jobs if "idle" in machines else ():
        print(f"| idle | {measure(*job)} |", flush=True)
    if "shared" in machines:
        with multiprocessing.Manager() as manager, multiprocessing.Pool(len(cores)) as pool:
            free_cores = manager.Queue()
            for core in cores:
                free_cores.put(core)
            pool.starmap(on_a_shared_core, [(free_cores, *job) for job in jobs], chunksize=1)


if __name__ == "__main__":
    main()
