"""asv's results folder: a file for each commit, machine and environment, and so a run for each."""

import math
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import product
from pathlib import Path
from typing import Any

from benchctl import Imported, ImportedRow, Importer, InputFile, Metric, UsageError
from benchctl_plugins.importers.common import (
    TIME,
    commit,
    facts,
    left_out,
    libraries,
    limited,
    measured_unit,
    number,
    numbers,
    typed,
)

_INDEX, _MACHINE = "benchmarks.json", "machine.json"
_METRIC_NAMES = {"s": "time", "B": "memory"}
#: What the start of a benchmark's name says, once the index no longer lists it.
_UNITS = {"time": "seconds", "timeraw": "seconds", "mem": "bytes", "peakmem": "bytes"}

Entry = dict[str, Any]


def detect(file: InputFile) -> bool:
    return isinstance(file.json, dict) and {"commit_hash", "results", "params"} <= file.json.keys()


def files_in(folder: Path) -> list[Path]:
    """From the results folder, one machine's folder in it, or a folder above it."""
    for pattern in ("", "*/", "results/*/", ".asv/results/*/"):
        if machines := sorted(folder.glob(pattern + _MACHINE)):
            files = [path for machine in machines for path in machine.parent.glob("*.json")]
            return sorted(path for path in files if path.name != _MACHINE)
    return []


def read(file: InputFile) -> Imported:
    document, index = file.json, _index(file)
    if (version := document.get("version")) not in (1, 2):
        raise ValueError(f"its version is {version!r:.20}, and only 1 and 2 are known")
    rows: list[ImportedRow] = []
    omitted: dict[str, list[str]] = {}
    for name, entry in _entries(document):
        declared = index.get(name, {})
        unit = declared.get("unit") or _UNITS.get(name.rpartition(".")[2].partition("_")[0])
        versions = entry.get("version"), declared.get("version")
        if all(versions) and versions[0] != versions[1]:
            omitted.setdefault("their code has changed since", []).append(name)
        elif unit is None:
            omitted.setdefault(f"{_INDEX} states no unit for them", []).append(name)
        else:
            own = limited(_rows(name, entry, declared, unit), before=len(rows))
            rows += filter(None, own)
            if not (own and all(own)):
                omitted.setdefault("they failed or were skipped, at least in part", []).append(name)
    params = document["params"]
    return Imported(
        rows,
        name=f"asv-{_environment_name(file)}",
        environment=facts(
            hostname=params.get("machine"),
            cpu=params.get("cpu"),
            architecture=params.get("arch"),
            os=params.get("os"),
            python=document.get("python"),
        )
        | libraries(**document.get("requirements", {})),
        date=datetime.fromtimestamp(0, UTC) + timedelta(milliseconds=number(document["date"])),
        commit=commit(document["commit_hash"]),
        notes=[note for why, names in omitted.items() for note in left_out(why, names)],
    )


def _index(file: InputFile) -> Entry:
    path = file.path.resolve().parent.parent / _INDEX
    if file.open_other is None or not path.is_file():
        return {}
    if not isinstance(index := file.open_other(path).json, dict):
        raise UsageError(f"{path} is not asv's list of benchmarks", "Run `asv run` again.")
    return index


def _environment_name(file: InputFile) -> str:
    """Each environment has a history of its own. Old files have its name only in theirs."""
    return str(file.json.get("env_name") or file.path.stem.partition("-")[2] or "default")


def _entries(document: Entry) -> Iterator[tuple[str, Entry]]:
    """Each benchmark's results, with the keys of version 2."""
    for name, stated in document["results"].items():
        if document["version"] == 2:
            # A row ends at its last value.
            yield name, dict(zip(document["result_columns"], stated, strict=False))
            continue
        entry = stated if isinstance(stated, dict) else {"result": stated}
        results = entry["result"] if isinstance(entry["result"], list) else [entry["result"]]
        samples = entry.get("samples") or []
        nested = all(own is None or isinstance(own, list) for own in samples)
        yield (
            name,
            {
                "result": results,
                "params": entry.get("params"),
                "samples": samples if nested else [samples],
                "version": document.get("benchmark_version", {}).get(name),
            },
        )


def _rows(name: str, entry: Entry, declared: Entry, unit: str) -> Iterator[ImportedRow | None]:
    """One for each combination of parameters; None where it failed or was skipped."""
    results, params = entry.get("result") or [], entry.get("params") or []
    if results in ([], [None]):
        return
    if len(results) != math.prod(map(len, params)):
        raise ValueError(f"'{name}' has not one result for each combination of its parameters")
    names = declared.get("param_names") or []
    if len(set(names)) != len(params):
        names = [f"param{place + 1}" for place in range(len(params))]
    metric, size = _metric(unit)
    samples = entry.get("samples") or [None] * len(results)
    counts = entry.get("stats_repeat") or [0] * len(results)
    for values, result, own, count in zip(product(*params), results, samples, counts, strict=True):
        case = {str(key): _value(value) for key, value in zip(names, values, strict=True)}
        if result is None or math.isnan(result):
            yield None
        elif own:
            yield ImportedRow(name, metric, [numbers(own, size)], case=case)
        else:
            summary = {"median": number(result, size), "n": number(count or 0)}
            yield ImportedRow(name, metric, case=case, summary=summary)


def _metric(unit: str) -> tuple[Metric, float]:
    """The unit of a `track_` benchmark can be any word; then less is better, as it is to asv."""
    try:
        base, size = measured_unit(unit)
    except ValueError:
        return Metric("value" if unit == "unit" else unit, "count", "lower", "median"), 1.0
    return Metric(_METRIC_NAMES.get(base, "value"), base, None, TIME.summary), size


def _value(written: Any) -> str | int | float:
    """asv keeps the repr of each parameter."""
    text = str(written)
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] == "'" else typed(text)


IMPORTER = Importer(
    "asv",
    "asv does not say which process gave which sample, so each result is one repeat.",
    detect,
    read,
    files_in=files_in,
)
