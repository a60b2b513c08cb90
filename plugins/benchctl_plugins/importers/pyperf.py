"""pyperf and pyperformance. Each of its runs is a process, and so a repeat."""

from typing import Any

from benchctl import Imported, ImportedRow, Importer, InputFile, Metric
from benchctl_plugins.importers.common import TIME, date, distinct, entries, facts, numbers

_METRICS = {
    "second": TIME,
    "byte": Metric("memory", "B", "lower", "median"),
    "integer": Metric("value", "count", "lower", "median"),
}


def detect(file: InputFile) -> bool:
    return any("runs" in benchmark for benchmark in entries(file.json, "benchmarks"))


def read(file: InputFile) -> Imported:
    benchmarks = []
    for benchmark in file.json["benchmarks"]:
        shared = _metadata(file.json) | _metadata(benchmark)
        runs = [(shared | _metadata(run), _values(run)) for run in benchmark["runs"]]
        # A run without values only calibrated the number of loops.
        if runs := [(metadata, values) for metadata, values in runs if values]:
            benchmarks.append(runs)
    if not benchmarks:
        return Imported([])
    names = distinct([str(runs[0][0].get("name", "benchmark")) for runs in benchmarks])
    rows = [
        ImportedRow(name, _metric(runs), [values for _, values in runs])
        for name, runs in zip(names, benchmarks, strict=True)
    ]
    metadata = benchmarks[0][0][0]
    python = [metadata.get("python_implementation"), metadata.get("python_version")]
    return Imported(
        rows,
        environment=facts(
            hostname=metadata.get("hostname"),
            cpu=metadata.get("cpu_model_name"),
            cores=metadata.get("cpu_count"),
            os=metadata.get("platform"),
            python=" ".join(filter(None, python)),
        ),
        date=date(metadata.get("date")),
        commit=metadata.get("commit_id"),
    )


def _metadata(level: dict[str, Any]) -> dict[str, Any]:
    return {**level.get("common_metadata", {}), **level.get("metadata", {})}


def _values(run: dict[str, Any]) -> list[float]:
    return numbers(run.get("values", run.get("samples", [])))


def _metric(runs: list[tuple[dict[str, Any], list[float]]]) -> Metric:
    units = sorted({metadata.get("unit", "second") for metadata, _ in runs})
    if len(units) > 1 or units[0] not in _METRICS:
        raise ValueError(f"expected the unit second, byte or integer, found {' and '.join(units)}")
    return _METRICS[units[0]]


IMPORTER = Importer(
    "pyperf",
    "Each of pyperf's worker processes is a repeat; calibration and warm-ups are left out.",
    detect,
    read,
)
