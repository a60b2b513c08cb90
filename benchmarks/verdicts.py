"""How soon and how reliably benchctl and its peers tell two functions apart.

    make peers && .venv/bin/python benchmarks/verdicts.py    # about 40 minutes; needs hyperfine

A is a loop over 1,000 items. In an A/A run B is its copy; otherwise B has 2% more items.
"""

import argparse
import json
import multiprocessing
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import contextmanager
from itertools import count, pairwise
from pathlib import Path
from statistics import median

from peers import HERE, Hyperfine, Pyperf, PytestBenchmark

import benchctl

WORK = HERE / "workloads.py"
ITEMS, MORE_ITEMS = 1000, 1020


def call(function, setup, argument):
    setup = setup and f"{WORK}:{setup}"
    return {"call": f"{WORK}:{function}", "setup": setup, "args": [argument]}


def loops(items):
    return "python.call", call("total_a", "numbers", ITEMS), call("total_b", "numbers", items)


OTHER_WORKLOADS = {
    "native call (SHA-256 of 32 KiB)": ("python.call", *[call("digest", "block", 32768)] * 2),
    "allocating (200 dicts)": ("python.call", *[call("records", None, 200)] * 2),
    "`command` (`true`)": ("command", *[{"run": ["true"]}] * 2),
}


def write_spec(folder, scenario, a, b):
    path = folder / "spec.yaml"
    path.write_text(json.dumps({"benchmarks": [{"scenario": scenario, "arms": {"a": a, "b": b}}]}))
    return path


def run_many(folder, workload, times):
    spec, registry = write_spec(folder, *workload), benchctl.Registry.installed()
    store = benchctl.Store(folder / "store")
    return [benchctl.run(spec, store=store, registry=registry) for _ in range(times)]


def versus(result):
    return result.row(arm="b", metric="time").versus


def alarms(results):
    """The strict count: an interval that excludes zero, even if `change` calls it `same`."""
    intervals = [versus(result).relative_interval for result in results]
    return f"{sum(not low <= 0 <= high for low, high in intervals)}/{len(results)}"


def describe_a_a(name, results):
    changes = sum(versus(result).change in ("better", "worse") for result in results)
    half = median((i[1] - i[0]) / 2 for i in (versus(r).relative_interval for r in results))
    compared = [benchctl.compare(pair) for pair in zip(results[::2], results[1::2], strict=False)]
    regressions = sum(any(r.versus and r.versus.regression for r in c.results) for c in compared)
    differ = sum(c.results[1].versus.change in ("better", "worse") for c in compared)
    caveats = Counter(code for r in results for code in {caveat.code for caveat in r.caveats})
    overruled = sum(result.results[0].sustained for result in results)
    value = benchctl.format_quantity(median(r.results[0].value for r in results), "s")
    return (
        f"| {name}, {value} | {alarms(results)} | {changes}/{len(results)} | ±{half:.2%} "
        f"| {overruled}/{len(results)} | {differ}/{len(compared)} | {regressions}/{len(compared)} "
        f"| {', '.join(f'{code} {n}' for code, n in caveats.most_common()) or 'none'} |"
    )


def three_times_slower(folder, pairs):
    """How often `compare` finds a regression in code with three times the work."""
    found = 0
    for _ in range(pairs):
        runs = [run_many(folder, loops(items), 1)[0] for items in (ITEMS, 3 * ITEMS)]
        rows = benchctl.compare(runs).rows(arm="b")
        found += any(row.versus and row.versus.regression for row in rows)
    print(f"\n`compare` exits 1 for three times the work: {found}/{pairs}", flush=True)


def whole_command(folder):
    spec = write_spec(folder, *loops(MORE_ITEMS))
    started = time.perf_counter()
    command = [Path(sys.executable).with_name("benchctl"), "run", spec, "--store", folder / "cli"]
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - started


def try_peer(peer, folder, verdicts, between):
    """In the order A A B B A A..., so that each verdict is on two measurements made in a row."""
    files, seconds, names = [], [], count()
    for index in range(2 * verdicts + 1):
        items = MORE_ITEMS if index // 2 % 2 else ITEMS
        output = Path(tempfile.mkdtemp(dir=folder)) / f"{next(names)}.json"
        started = time.perf_counter()
        peer.measure(items, output)
        seconds.append(time.perf_counter() - started)
        files.append((items, output))
        between()
    false = found = 0
    for pair in pairwise(files):
        (fewer, first), (more, second) = sorted(pair, key=lambda file: file[0])
        change = peer.change(first, second)
        false += fewer == more and change != 0
        found += fewer != more and change > 0
    return peer.name, 2 * median(seconds), f"{false}/{verdicts}", f"{found}/{verdicts}"


def burst_for_ever(seed):
    chance, buffer = random.Random(seed), bytearray(64 << 20)
    while True:
        until = time.monotonic() + chance.uniform(1, 4)
        while time.monotonic() < until:
            bytes(buffer)
        time.sleep(chance.uniform(1, 4))


@contextmanager
def load(processes):
    """Each copies 64 MiB buffers for 1 to 4 s, then rests for 1 to 4 s."""
    spawn = multiprocessing.get_context("spawn").Process
    children = [spawn(target=burst_for_ever, args=(n,), daemon=True) for n in range(processes)]
    for child in children:
        child.start()
    try:
        yield
    finally:
        for child in children:
            child.kill()


def side_by_side(folder, condition, options):
    own = []
    pyperf = try_peer(Pyperf(), folder, options.verdicts, lambda: own.append(whole_command(folder)))
    others = [try_peer(p, folder, options.verdicts, int) for p in (PytestBenchmark(), Hyperfine())]
    same = run_many(
        folder, loops(ITEMS), options.runs if condition == "quiet" else options.runs // 2
    )
    slower = run_many(folder, loops(MORE_ITEMS), options.runs // 4)
    found = sum(versus(result).change == "worse" for result in slower)
    ours = ("benchctl", median(own), alarms(same), f"{found}/{len(slower)}")
    for name, seconds, false, hits in (ours, pyperf, *others):
        ratio = seconds / ours[1]
        print(
            f"| {name} | {condition} | {seconds:.2f} | {ratio:.1f}× | {false} | {hits} |",
            flush=True,
        )
    return same


def empty_function(folder):
    timeit = (
        "import timeit, statistics, workloads\n"
        "print(statistics.median(timeit.repeat(workloads.empty, number=10000, repeat=16)) / 10000)"
    )
    arm = {"call": f"{WORK}:empty"}
    ours, theirs = [], []
    for _ in range(5):
        ours.append(run_many(folder, ("python.call", arm, arm), 1)[0].row(arm="a").value)
        for _ in range(10):
            theirs.append(float(subprocess.check_output([sys.executable, "-c", timeit], cwd=HERE)))
    ours, theirs = median(ours), median(theirs)
    print(
        f"\nEmpty function: {ours * 1e9:.1f} ns; timeit {theirs * 1e9:.1f} ns; {ours / theirs:.2f}×"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--runs", type=int, default=200, help="benchctl's A/A runs per workload")
    parser.add_argument("--verdicts", type=int, default=10, help="of each kind, for each peer")
    parser.add_argument("--only", choices=["quiet", "load", "workloads"], action="append")
    options = parser.parse_args()
    parts, rows = options.only or ["quiet", "load", "workloads"], []
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        print("| tool | machine | s per verdict | against benchctl | false alarms | +2% found |")
        for condition in (part for part in parts if part != "workloads"):
            with load(os.cpu_count() if condition == "load" else 0):
                rows.append(
                    describe_a_a(f"loop, {condition}", side_by_side(folder, condition, options))
                )
        columns = "alarms | `change` | interval | overruled | `compare`: change | exit 1 | caveats"
        print(f"\n| A/A | {columns} |")
        print(*rows, sep="\n", flush=True)
        if "quiet" in parts:
            three_times_slower(folder, options.verdicts)
        if "workloads" in parts:
            for title, workload in OTHER_WORKLOADS.items():
                print(describe_a_a(title, run_many(folder, workload, options.runs)), flush=True)
            empty_function(folder)


if __name__ == "__main__":
    main()
