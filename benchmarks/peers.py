"""pyperf, pytest-benchmark and hyperfine, each with its defaults and its own rule for a change."""

import json
import math
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent


def quietly(command, cwd=HERE):
    return subprocess.run(command, cwd=cwd, check=True, capture_output=True, text=True).stdout


def setup(items):
    path = f'import sys; sys.path.append("{HERE.as_posix()}")'
    return f"{path}; from workloads import numbers, total_a; items = numbers({items})"


class Pyperf:
    name = "pyperf"

    def measure(self, items, output):
        timeit = ["timeit", "-q", "-o", output, "-s", setup(items), "total_a(items)"]
        quietly([sys.executable, "-m", "pyperf", *timeit])

    def change(self, first, second):
        """+1 if the second is called slower, -1 if faster, and 0 if neither."""
        said = quietly([sys.executable, "-m", "pyperf", "compare_to", first, second])
        return 0 if "not significant" in said.lower() else 1 if "slower" in said else -1


class PytestBenchmark:
    """Its gate is `--benchmark-compare-fail=median:2%`, which flags slowdowns only."""

    name = "pytest-benchmark"

    def measure(self, items, output):
        test = output.with_name("test_total.py")
        test.write_text(f"{setup(items)}\ndef test_total(benchmark): benchmark(total_a, items)\n")
        alone = ["--disable-plugin-autoload", "-p", "pytest_benchmark.plugin"]
        command = [sys.executable, "-B", "-m", "pytest", *alone, f"--benchmark-json={output}", test]
        quietly(command, output.parent)

    def change(self, first, second):
        before, after = (
            json.loads(path.read_text())["benchmarks"][0]["stats"]["median"]
            for path in (first, second)
        )
        return int(after > 1.02 * before)


class Hyperfine:
    """It times processes, so the function is called 5,000 times in one.

    It gives a ratio ± a standard deviation; a change is a ratio further than that from 1.
    """

    name = "hyperfine"

    def measure(self, items, output):
        program = f"{setup(items)}; [total_a(items) for _ in range(5000)]"
        quietly(["hyperfine", "-N", "--export-json", output, f"{sys.executable} -c '{program}'"])

    def change(self, first, second):
        runs = [json.loads(path.read_text())["results"][0] for path in (first, second)]
        ratio = runs[1]["mean"] / runs[0]["mean"]
        spread = ratio * math.hypot(*(run["stddev"] / run["mean"] for run in runs))
        return 0 if abs(ratio - 1) <= spread else 1 if ratio > 1 else -1
