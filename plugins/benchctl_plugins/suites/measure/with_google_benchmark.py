"""Runs one benchmark of a Google Benchmark program at a time, for as long as a turn."""

from __future__ import annotations

import json
import os
import re
import statistics
import tempfile
from typing import Any

from benchctl_worker import Failure, Found, Operation, Skipped, Suite, SuiteBenchmark, Trial

from .programs import BLOCK, output_of

SECONDS = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1.0}
NOT_BUILT = "Correct `path`, or have it built: `project: {build: COMMAND}`."


def find(trial: Trial) -> list[Found]:
    listed = output_of([*_command(trial), "--benchmark_list_tests=true"], NOT_BUILT)
    return [Found(name) for name in listed.splitlines() if name.strip()]


def serve(suite: Suite) -> None:
    with tempfile.TemporaryDirectory(prefix="benchctl-") as scratch:
        suite.each(lambda benchmark: _run(benchmark, os.path.join(scratch, "out.json")))


def _run(benchmark: SuiteBenchmark, file: str) -> None:
    # Not re.escape: the library refuses an escaped space.
    pattern = re.sub(r"[.\[\]{}()\\*+?|^$]", r"\\\g<0>", benchmark.name)
    command = [*_command(benchmark.trial), f"--benchmark_filter=^{pattern}$"]
    command += [f"--benchmark_out={file}", "--benchmark_out_format=json"]
    rows: list[dict[str, float]] = []

    def loop(calls: int) -> float:
        """Older versions take no number of iterations, so it asks for the time of so many."""
        seconds = max(BLOCK / 4, calls * rows[-1]["real_time"] if rows else 0)
        with open(file, "wb"):
            pass  # a program that runs nothing must not leave the last result standing
        output_of([*command, f"--benchmark_min_time={seconds:f}"], NOT_BUILT)
        rows.append(_result(file))
        return calls * rows[-1]["real_time"]

    def finish(times: list[float], blocks: int) -> None:
        cpu_times = [row["cpu_time"] for row in rows[-blocks:]]
        benchmark.trial.record("cpu_time", cpu_times, blocks=blocks, batched=True)

    benchmark.measure(Operation(loop=loop, block_seconds=BLOCK, finish=finish))


def _command(trial: Trial) -> list[str]:
    program = os.path.abspath(trial.params["path"])
    trial.watch(program)
    return [program, *trial.params["args"]]


def _result(file: str) -> dict[str, float]:
    """The seconds of an iteration. The program exits 0 whether or not it has measured."""
    with open(file, encoding="utf-8", errors="replace") as written:
        every: list[Any] = json.loads(written.read() or "{}").get("benchmarks", [])
    for row in every:
        if row.get("error_occurred"):
            raise Failure(f"it failed: {row.get('error_message')}")
        if row.get("skipped"):
            raise Skipped(row.get("skip_message", ""))
    rows = [row for row in every if row.get("run_type", "iteration") == "iteration"]
    rows = rows or [row for row in every if row.get("aggregate_name") == "median"]
    if not rows:
        raise Failure("the program gave no result for it", "Check that it takes the usual flags.")
    if len({row.get("family_index") for row in rows}) > 1:
        raise Failure("several benchmarks have this name", "Give each its own, with ->Name().")
    return {
        name: statistics.median(row[name] * SECONDS[row["time_unit"]] for row in rows)
        for name in ("real_time", "cpu_time")
    }
