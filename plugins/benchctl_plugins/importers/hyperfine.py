"""hyperfine 1 and 2. Commands are arms, parameters are cases, and each run is a repeat."""

import re
from typing import Any

from benchctl import Imported, ImportedRow, Importer, InputFile, Metric, unit_of
from benchctl_plugins.importers.common import (
    CPU_TIME,
    MAX_RSS,
    TIME,
    date,
    distinct,
    entries,
    facts,
    figures,
    number,
    numbers,
    typed,
)

BENCHMARK = "commands"

Result = dict[str, Any]

# Version 1's memory figure is the peak over all commands so far, so it is not imported.
_MEASUREMENTS = {"time_wall_clock": TIME, "time_cpu": CPU_TIME, "memory_peak_resident": MAX_RSS}


def detect(file: InputFile) -> bool:
    return any("command" in result for result in entries(file.json, "results"))


def read(file: InputFile) -> Imported:
    if (version := file.json.get("schema_version", 2)) != 2:
        raise ValueError(f"its schema_version is {version}, and only 2 is known")
    cases: dict[tuple[tuple[str, str], ...], list[Result]] = {}
    for result in file.json["results"]:
        cases.setdefault(tuple(_parameters(result).items()), []).append(result)
    rows, notes = [], []
    for (parameters, results), arms in zip(cases.items(), _arms(list(cases.values())), strict=True):
        case = {name: typed(value) for name, value in parameters}
        for arm, result in zip(arms, results, strict=True):
            runs = _runs(result)
            good = [values for code, values in runs if code == 0]
            if len(good) < len(runs):
                failed = f"{len(runs) - len(good)} of the {len(runs)} runs of '{_name(result)}'"
                notes.append(f"{failed} failed, and were left out.")
            for metric in _MEASUREMENTS.values():
                if repeats := [[values[metric]] for values in good if metric in values]:
                    rows.append(ImportedRow(BENCHMARK, metric, repeats, arm, case))
            if not runs:
                stated = figures(
                    result, median="median", mean="mean", stdev="stddev", min="min", max="max"
                )
                rows.append(ImportedRow(BENCHMARK, TIME, [], arm, case, stated))
    metadata = file.json.get("metadata", {})
    platform = metadata.get("platform", {})
    return Imported(
        rows,
        environment=facts(os=platform.get("os"), architecture=platform.get("architecture")),
        date=date(metadata.get("start_time")),
        notes=notes,
    )


def _runs(result: Result) -> list[tuple[int | None, dict[Metric, float]]]:
    """Each run's exit code and figures."""
    if "measurements" in result:
        return [(run.get("exit_code", 0), _measured(run)) for run in result["measurements"]]
    times = numbers(result.get("times") or [])
    codes = result.get("exit_codes", [0] * len(times)) if times else []
    if len(codes) != len(times):
        raise ValueError(f"'{_name(result)}' has {len(times)} times but {len(codes)} exit codes")
    return [(code, {TIME: time}) for code, time in zip(codes, times, strict=True)]


def _measured(run: dict[str, Any]) -> dict[Metric, float]:
    values = {}
    for key, metric in _MEASUREMENTS.items():
        if run.get(key) is not None:
            unit, scale = unit_of(run[key]["unit"])
            if unit != metric.unit:
                raise ValueError(f"{key} cannot be in '{run[key]['unit']}'")
            values[metric] = number(run[key]["value"], scale)
    return values


def _name(result: Result) -> str:
    return str(result.get("name") or result["command"] or "unnamed")


def _parameters(result: Result) -> dict[str, str]:
    if result.get("parameter") is not None:
        return {"parameter": str(result["parameter"])}
    return {
        name: str(value["value"] if isinstance(value, dict) else value)
        for name, value in (result.get("parameters") or {}).items()
    }


def _arms(cases: list[list[Result]]) -> list[list[str]]:
    """Each case's arm names. A scanned command gets its `{name}` back, to be one arm throughout."""
    if len({len(results) for results in cases}) == 1:
        templates = [_template(column) for column in zip(*cases, strict=True)]
        if all(templates):
            return [distinct(templates)] * len(cases)
    return [distinct([_name(result) for result in results]) for results in cases]


def _template(results: tuple[Result, ...]) -> str:
    """The text that gives every one of these commands, or nothing."""
    if len({_name(result) for result in results}) == 1:
        return _name(results[0])
    for example in results[:20]:
        # The value 1 may also stand elsewhere in the command, so any one example can mislead.
        holes = {value: f"{{{name}}}" for name, value in _parameters(example).items() if value}
        pattern = "|".join(map(re.escape, sorted(holes, key=len, reverse=True)))
        pieces = re.split(f"({pattern})", _name(example)) if holes else []
        template = "".join(holes.get(piece, piece) for piece in pieces)
        if all(_filled(template, _parameters(result)) == _name(result) for result in results):
            return template
    return ""


def _filled(template: str, parameters: dict[str, str]) -> str:
    return re.sub(r"\{([^{}]*)\}", lambda hole: parameters.get(hole[1], hole[0]), template)


IMPORTER = Importer(
    "hyperfine",
    "Each run of hyperfine is a repeat. It runs one command after another, so arms are unpaired.",
    detect,
    read,
)
