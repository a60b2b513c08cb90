"""Finds and sets up asv's benchmarks with asv's own runner, and times them with the engine."""

from __future__ import annotations

import gc
import importlib
import math
import os
import pickle
import pkgutil
import re
import shutil
import sys
import tempfile
from binascii import crc32
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import product
from pathlib import Path
from time import time
from typing import Any

from asv_runner import discovery
from asv_runner.benchmarks.mark import SkipNotImplemented

from benchctl_worker import (
    Failure,
    Found,
    Operation,
    Skipped,
    Suite,
    SuiteBenchmark,
    Trial,
    share_code,
)

METRICS = {"time": "time", "peakmemory": "peak_memory", "memory": "object_size"}
TRACKED = {"seconds": "tracked_time", "s": "tracked_time", "bytes": "tracked_size"}


def find(trial: Trial) -> Iterator[Found]:
    root = _root(trial)
    modules = pkgutil.walk_packages([root], f"{os.path.basename(root)}.", onerror=lambda _: None)
    importlib.import_module(os.path.basename(root))
    for module in modules:
        try:
            importlib.import_module(module.name)
        except SkipNotImplemented:
            pass
        except Exception as error:
            yield Found(module.name.partition(".")[2] + ".", error=error)
    for benchmark in discovery.disc_benchmarks(root, ignore_import_errors=True):
        details = {"benchmark": benchmark.name, "metric": _metric(benchmark)}
        yield from (Found(name, details, source=benchmark.code) for name in _names(benchmark))


def serve(suite: Suite) -> None:
    root = _root(suite.trial)
    with tempfile.TemporaryDirectory(prefix="benchctl-") as scratch:
        suite.each(lambda wanted: _run(wanted, root, scratch))
        os.chdir(root)


def _run(wanted: SuiteBenchmark, root: str, scratch: str) -> None:
    os.chdir(scratch)  # as under asv, what a benchmark writes does not land in the project
    benchmark = _load(root, wanted.details["benchmark"])
    if wanted.name not in (names := _names(benchmark)):
        raise Failure("its `params` differ from one process to the next", "Give it fixed ones.")
    benchmark.set_param_idx(names.index(wanted.name))
    try:
        if benchmark.setup_cache_key:
            benchmark.set_cache(_cached(wanted.trial, benchmark))
        if benchmark.do_setup():
            raise Skipped("it is not implemented for these parameters")
        try:
            _measure(wanted, benchmark)
        finally:
            benchmark.do_teardown()
    except SkipNotImplemented as reason:
        raise Skipped(str(reason)) from None


def _measure(wanted: SuiteBenchmark, benchmark: Any) -> None:
    if wanted.details["metric"] != "time":
        return wanted.measure(_evaluated(wanted, benchmark))
    arguments = benchmark._build_params()
    if type(benchmark).__name__ == "TimerawBenchmark":
        timer, number = benchmark._get_timer(*arguments), benchmark.number
        operation = Operation(sample=lambda: {"time": timer.timeit(number) / number})
    else:
        teardown = partial(_set_up_anew, benchmark) if benchmark._setups else None
        operation = Operation(benchmark.func, args=arguments, teardown=teardown)
    if not wanted.trial.params["gc"]:
        gc.disable()
    try:
        wanted.measure(operation)
    finally:
        gc.enable()


def _set_up_anew(benchmark: Any) -> None:
    benchmark.do_teardown()
    benchmark.do_setup()


def _evaluated(wanted: SuiteBenchmark, benchmark: Any) -> Operation:
    """A benchmark that gives its own figure does so once a trial, in its turn."""
    values: list[Any] = []

    def sample() -> dict[str, float]:
        if not values:
            values.append(benchmark.do_run())
        return {}

    def record(*_: Any) -> None:
        [value] = values
        if value is not None and not hasattr(value, "__float__"):
            raise Failure(f"it returned {value!r:.60}", "A `track_` benchmark returns a number.")
        if value is None or math.isnan(value):
            raise Skipped("it returned no number")
        is_counted = wanted.details["metric"] not in ("peak_memory", "tracked_time")
        wanted.trial.note("unit", benchmark.unit)
        wanted.trial.record(wanted.details["metric"], float(value), exact=is_counted)

    return Operation(sample=sample, finish=record)


def _cached(trial: Trial, benchmark: Any) -> Any:
    """What `setup_cache` gave, once for this run and arm. Its files are in the current folder."""
    caches = Path(trial.cache, "suites")
    key = re.sub(r"\W", "_", f"{trial.arm}-{benchmark.setup_cache_key}")[-120:]
    # A checkout or a folder has its own classes to unpickle.
    folder = caches / trial.session / f"{key}-{_fingerprint(trial)}"
    if not (folder / "cache.pickle").exists():
        _prune(caches, trial.session)
        folder.mkdir(parents=True, exist_ok=True)
        os.chdir(folder)
        (folder / "cache.pickle").write_bytes(pickle.dumps(benchmark.do_setup_cache()))
    os.chdir(folder)
    return pickle.loads((folder / "cache.pickle").read_bytes())


def _fingerprint(trial: Trial) -> str:
    params = [trial.params[name] for name in ("folder", "path", "env", "python")]
    return f"{crc32(repr([trial.checkout, params]).encode()):x}"


def _prune(caches: Path, session: str) -> None:
    """Of runs that ended a day or more ago."""
    for old in caches.glob("*"):
        with suppress(OSError):
            if old.name != session and old.stat().st_mtime < time() - 86400:
                shutil.rmtree(old)


def _root(trial: Trial) -> str:
    """The package of benchmarks, made importable. `path` may also lead to asv's own settings."""
    path = Path(trial.params["path"]).resolve()
    settings = next(iter([path] if path.is_file() else sorted(path.glob("asv.conf.json*"))), None)
    if settings and settings.suffix == ".py":
        raise Failure(f"{path.name} is one module of a suite", "Name its folder, and use `select`.")
    if settings:
        text = settings.read_text(encoding="utf-8-sig", errors="replace")
        named = re.search(r'(?m)^(?:(?!//).)*"benchmark_dir"\s*:\s*"([^"]*)"', text)
        path = (settings.parent / (named[1] if named else "benchmarks")).resolve()
    elif not (path / "__init__.py").exists() and (path / "benchmarks").is_dir():
        path /= "benchmarks"
    if not path.is_dir():
        raise Failure(f"there is no folder {path}", "Correct `path`.")
    if not hasattr(discovery.benchmark_types[0], "set_cache"):
        raise Failure("asv-runner is too old", "Install asv-runner>=0.3.2.")
    sys.dont_write_bytecode = bool(trial.checkout)
    share_code(lambda name: name == path.name)
    discovery.update_sys_path(str(path))
    return str(path)


def _load(root: str, name: str) -> Any:
    """A fresh instance. Only its own module is imported, where asv can tell which that is."""
    with suppress(Exception):
        return discovery.get_benchmark_from_name(root, name)
    every = discovery.disc_benchmarks(root, ignore_import_errors=True)
    if benchmark := next((benchmark for benchmark in every if benchmark.name == name), None):
        return benchmark
    raise Failure("asv no longer finds it", "The run's logs/main.log has any import errors.")


def _names(benchmark: Any) -> list[str]:
    """One for each combination of its parameters, as asv prints them."""
    if not benchmark.params:
        return [benchmark.name]
    return [f"{benchmark.name}({', '.join(values)})" for values in product(*benchmark.params)]


def _metric(benchmark: Any) -> str:
    if type(benchmark).__name__ == "TrackBenchmark":
        return TRACKED.get(benchmark.unit, "tracked")
    return METRICS.get(benchmark.type, "tracked")
