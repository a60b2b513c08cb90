"""Google Benchmark. Its repetitions share a process, so they are the samples of one repeat."""

import re
from typing import Any

from benchctl import Imported, ImportedRow, Importer, InputFile, unit_of
from benchctl_plugins.importers.common import (
    CPU_TIME,
    RATE,
    THROUGHPUT,
    TIME,
    date,
    entries,
    facts,
    number,
)

Entry = dict[str, Any]

# Other counters state no unit and no direction.
_METRICS = {
    "real_time": TIME,
    "cpu_time": CPU_TIME,
    "bytes_per_second": THROUGHPUT,
    "items_per_second": RATE,
}
_AGGREGATES = {"median": "median", "mean": "mean", "stddev": "stdev"}


def detect(file: InputFile) -> bool:
    return any("real_time" in entry for entry in entries(file.json, "benchmarks"))


def read(file: InputFile) -> Imported:
    groups: dict[str, list[Entry]] = {}
    notes = {}
    for entry in map(_modern, file.json["benchmarks"]):
        name = str(entry["run_name"])
        if entry.get("error_occurred") or entry.get("skipped"):
            why = entry.get("error_message") or entry.get("skip_message") or "no reason given"
            notes[name] = f"'{name}' failed or was skipped ({why}), and was left out."
        elif "real_time" in entry:  # Fits of complexity have none.
            groups.setdefault(name, []).append(entry)
    rows = []
    for name, group in groups.items():
        for key, metric in _METRICS.items():
            stated = [entry for entry in group if key in entry]
            if samples := [_value(e, key) for e in stated if e["run_type"] == "iteration"]:
                rows.append(ImportedRow(name, metric, [samples]))
            elif aggregates := [e for e in stated if e.get("aggregate_name") in _AGGREGATES]:
                summary = {_AGGREGATES[e["aggregate_name"]]: _value(e, key) for e in aggregates}
                if count := aggregates[0].get("repetitions"):
                    summary["n"] = number(count)
                rows.append(ImportedRow(name, metric, summary=summary))
    context = file.json.get("context", {})
    return Imported(
        rows,
        environment=facts(hostname=context.get("host_name"), cores=context.get("num_cpus")),
        date=date(context.get("date")),
        notes=list(notes.values()),
    )


def _modern(entry: Entry) -> Entry:
    """Old files mark an aggregate only by the end of its name."""
    if "run_name" in entry and "run_type" in entry:
        return entry
    if match := re.fullmatch(r"(.*)_(mean|median|stddev|cv|BigO|RMS)", entry["name"]):
        return {"run_name": match[1], "run_type": "aggregate", "aggregate_name": match[2], **entry}
    return {"run_name": entry["name"], "run_type": "iteration", **entry}


def _value(entry: Entry, key: str) -> float:
    if not key.endswith("_time"):
        return number(entry[key])
    unit, scale = unit_of(entry["time_unit"])
    if unit != "s":
        raise ValueError(f"'{entry['time_unit']}' is not a unit of time")
    return number(entry[key], scale)


IMPORTER = Importer(
    "google-benchmark",
    "Google Benchmark's repetitions share a process, so they are the samples of one repeat.",
    detect,
    read,
)
