"""Runs Go's benchmarks in their own loop, in one test program that stays for a repeat."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchctl_worker import Failure, Found, Operation, Skipped, Suite, SuiteBenchmark, Trial

from .go_program import NO_GO, GoPackage, GoProgram, packages
from .programs import BLOCK, output_of

#: The first version whose linker can shuffle the code.
SHUFFLING = (1, 23)
COUNTED = {"allocated": "B/op", "allocations": "allocs/op"}


def find(trial: Trial) -> Iterator[Found]:
    root = os.path.realpath(trial.params["path"])
    if not os.path.isdir(root):
        raise Failure(f"there is no folder {root}", "Correct `path`.")
    for package in packages(trial, root, "./..."):
        below = Path(os.path.relpath(os.path.realpath(package.folder), root)).as_posix()
        prefix = "" if below == "." else f"{below}/"
        details = {"folder": below, "package": package.name}
        try:
            program = GoProgram(trial, package, trial.params["args"])
        except Failure as error:
            yield Found(f"{prefix}Benchmark", error=error)
            continue
        with program:
            for function, source in package.benchmarks.items():
                for name in _names(program, function):
                    yield Found(prefix + name, details, source=source)


def serve(suite: Suite) -> None:
    trial, details = suite.trial, suite.ahead[0][1]
    every = packages(trial, os.path.join(trial.params["path"], details["folder"]), ".")
    package: GoPackage | None = next((p for p in every if p.name == details["package"]), None)
    if package is None:
        raise Failure(f"the package {details['package']} has no benchmarks")
    version = output_of(["go", "env", "GOVERSION"], NO_GO, package.folder).strip()
    can_shuffle = tuple(map(int, re.findall(r"\d+", version)[:2])) >= SHUFFLING
    flags = list(trial.params["args"])
    if trial.checkout and can_shuffle:
        own = [flag.partition("=")[2] for flag in flags if flag.startswith("-ldflags=")]
        flags.append(f"-ldflags={' '.join([*own[-1:], f'-randlayout={trial.seed + 1}'])}")
    with GoProgram(trial, package, flags) as program:
        suite.each(partial(_run, program, version, can_shuffle))


def _names(program: GoProgram, function: str) -> list[str]:
    """Sub-benchmarks show only by running. One that cannot run is listed, and says so later."""
    try:
        results, printed = program.run(function, 1)
    except Failure:
        return [function]
    names = [*results, *re.findall(r"--- (?:FAIL|SKIP): (Benchmark\S*)", printed)]
    leaves = (name for name in names if not any(other.startswith(f"{name}/") for other in names))
    return list(dict.fromkeys(leaves)) or [function]


def _run(program: GoProgram, version: str, can_shuffle: bool, benchmark: SuiteBenchmark) -> None:
    trial, figures = benchmark.trial, {}
    name = benchmark.name.removeprefix(f"{benchmark.details['folder']}/")

    def loop(calls: int) -> float:
        results, printed = program.run(name, calls)
        if "--- FAIL" in printed or "ns/op" not in results.get(name, ()):
            raise _why(printed)
        figures.update(results[name])
        return calls * figures["ns/op"] / 1e9

    def finish(*_: object) -> None:
        for metric, unit in COUNTED.items():
            if unit in figures:
                trial.record(metric, figures[unit], exact=True)

    trial.library("go", version.removeprefix("go"))
    if trial.checkout and not can_shuffle:
        trial.caveat(
            "layout",
            "Code layout alone can make two Go builds differ by 5 to 9%, and repeats of the same "
            "builds would not reveal that.",
            "Use Go 1.23 or later, whose linker benchctl has shuffle the code for every repeat.",
        )
    benchmark.measure(Operation(loop=loop, block_seconds=BLOCK, finish=finish))


def _why(printed: str) -> Failure:
    logged = re.findall(r"(?m)^ +(\S+\.go:\d+): (.*)", printed)
    place, said = logged[-1] if logged else ("", "")
    if "--- FAIL" in printed:
        return Failure(f"it failed: {said} (at {place})" if logged else "it failed")
    return Skipped(said) if "--- SKIP" in printed else Failure("Go gave no ns/op for it")
