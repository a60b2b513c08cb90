"""How the time of `list runs`, `show` and `history` grows from 100 runs to 10,000.

Both stores hold copies of one real run of the `local` spec, with new dates and 3% noise.
"""

import argparse
import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

COMMANDS = ("list runs", "list runs --json", "show", "history", "history --check")
SMALL = 100


def seconds(store, command):
    start = time.perf_counter()
    argv = [sys.executable, "-m", "benchctl", *command.split(), "--store", store]
    done = subprocess.run(argv, capture_output=True, text=True)
    if done.returncode > 1 or not done.stdout:
        sys.exit(done.stderr)
    return time.perf_counter() - start


def fill(store, original, runs):
    record = json.loads((original / "run.json").read_bytes())
    result = json.loads((original / "result.json").read_bytes())
    record["plan"]["quick"] = result["quick"] = False
    rows = [(row, row["value"]) for row in result["results"] if row["value"]]
    noise = random.Random(0)
    for number in range(runs):
        date = datetime(2025, 1, 1, tzinfo=UTC) + timedelta(hours=number)
        changed = {"id": f"{date:%Y%m%d-%H%M%S}-000000", "date": date.isoformat()}
        for row, value in rows:
            row["value"] = value * noise.gauss(1, 0.03)
        folder = store / "runs" / changed["id"]
        folder.mkdir(parents=True)
        (folder / "run.json").write_text(json.dumps(record | changed))
        (folder / "result.json").write_text(json.dumps(result | changed))


def prepare(folder, large):
    seconds(folder / "original", "run local --quick")
    [original] = (folder / "original" / "runs").iterdir()
    for runs in (SMALL, large):
        fill(folder / str(runs), original, runs)
        took = seconds(folder / str(runs), "list runs")
        print(f"Indexing {runs:,} runs from nothing took {took:.1f} s.")


def measure(folder, large, rounds):
    print(f"| command | {SMALL} runs | {large:,} runs | ratio |\n|---|---|---|---|")
    for command in COMMANDS:
        pairs = [
            [seconds(folder / str(runs), command) for runs in (SMALL, large)] for _ in range(rounds)
        ]
        few, many = map(statistics.median, zip(*pairs, strict=True))
        print(f"| `{command}` | {few:.2f} s | {many:.2f} s | {many / few:.1f}x |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=10_000)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--keep", type=Path, help="a folder in which to keep and reuse the stores")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        if not (folder / str(options.runs)).exists():
            prepare(folder, options.runs)
        measure(folder, options.runs, options.rounds)
