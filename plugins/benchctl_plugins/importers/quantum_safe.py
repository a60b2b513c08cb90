"""The harness of the quantum-safe library. All iterations of a row are one repeat."""

from typing import Any

from benchctl import Imported, ImportedRow, Importer, InputFile
from benchctl_plugins.importers.common import (
    TIME,
    commit,
    date,
    distinct,
    entries,
    facts,
    figures,
    libraries,
    numbers,
)
from benchctl_plugins.importers.stability import stability_table

_FIGURES = {name: f"{name}_us" for name in ("median", "mean", "p95", "p99", "stdev", "min", "max")}


def detect(file: InputFile) -> bool:
    return any("median_us" in entry for _, entry in _entries(file.json))


def read(file: InputFile) -> Imported:
    listed = _entries(file.json)
    timed = [(group, entry) for group, entry in listed if "median_us" in entry]
    plain = [str(entry["name"]) for _, entry in timed]
    if len(set(plain)) < len(plain):
        plain = [f"{group}/{entry['name']}".lstrip("/") for group, entry in timed]
    rows = []
    for name, (_, entry) in zip(distinct(plain), timed, strict=True):
        if entry.get("samples_us"):
            rows.append(ImportedRow(name, TIME, [numbers(entry["samples_us"], 1e-6)]))
        else:
            summary = figures(entry, 1e-6, **_FIGURES) | figures(entry, 0.01, cov="cov_pct")
            rows.append(ImportedRow(name, TIME, summary=summary | figures(entry, n="iterations")))
    metadata = file.json.get("metadata") or {}
    untimed = len(listed) - len(timed)
    return Imported(
        rows,
        environment=facts(
            os=metadata.get("platform"),
            cpu=metadata.get("cpu_model") or metadata.get("processor"),
            cores=metadata.get("logical_cpus"),
            architecture=metadata.get("machine"),
            python=metadata.get("python"),
        )
        | libraries(liboqs=metadata.get("liboqs")),
        date=date(metadata.get("recorded_at")) or date(file.json.get("generated_at")),
        commit=commit(metadata.get("git_commit")),
        notes=[f"Rows without median_us were left out: {untimed}."] if untimed else [],
    )


def _entries(document: Any) -> list[tuple[str, dict[str, Any]]]:
    """Every row, with its group's name if it has one."""
    results = document.get("results") if isinstance(document, dict) else None
    if isinstance(results, dict):
        return [(group, entry) for group in results for entry in entries(results, group)]
    return [("", entry) for entry in entries(document, "results")]


IMPORTER = Importer(
    "quantum-safe",
    "The quantum-safe harness runs in one process, so each of its rows is one repeat.",
    detect,
    read,
    review=stability_table,
)
