"""Reads from a run's folder the little that the index keeps."""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from benchctl.errors import BenchctlError
from benchctl.model.results import Interval, Result, Row
from benchctl.model.revisions import BASE, CHANGE
from benchctl.store import Run

from .model import RunEntry

#: A value, its interval, and its value in each repeat.
Estimate = tuple[float, Interval | None, list[float]]


@dataclass(frozen=True)
class Measurement:
    #: The identity of the series, as JSON.
    series: str
    #: The fields of the series that are for people and are no part of its identity, as JSON.
    heading: str
    estimate: Estimate
    baseline: str | None = None
    ratio: Estimate | None = None


@dataclass(frozen=True)
class Digest:
    """What the index keeps of a run."""

    entry: RunEntry
    #: Role, fact and value.
    facts: list[tuple[str, str, Any]] = field(default_factory=list)
    points: list[Measurement] = field(default_factory=list)


def digest(folder: Path, unfinished: bool) -> Digest:
    try:
        return _read(Run(folder), unfinished)
    except BenchctlError as error:
        problem = f"{error.message}. {error.remedy}"
    except Exception as error:  # whatever is wrong with one run, it must hide no other
        cause = str(error).partition("\n")[0]
        problem = f"the run {folder.name} is damaged: {cause}. Restore {folder}, or delete it."
    never = datetime.fromtimestamp(0, UTC)
    return Digest(RunEntry(folder.name, "", "damaged", never, problem=problem))


def _read(run: Run, unfinished: bool) -> Digest:
    record = run.record
    entry = RunEntry(
        id=run.folder.name,
        name=record.plan.name,
        status=record.status,
        date=datetime.fromisoformat(record.date).astimezone(UTC),
        quick=record.plan.quick,
        label=record.label,
        source=record.source,
        commit=record.git.commit,
        dirty=bool(record.git.dirty),
    )
    if project := record.plan.project:
        subject = None if entry.dirty else project.revisions[CHANGE].subject
        entry = replace(entry, subject=subject, purpose=project.purpose, depth=project.depth)
    f"{entry.name}{entry.label}{entry.source}{entry.commit}".encode()  # SQLite takes only Unicode
    if record.status == "running":
        if not unfinished:
            return Digest(entry)
        result = run.result()
    else:
        try:
            result = run.stored_result()
        except (OSError, ValueError):
            result = run.result()
            problem = (
                f"the run {entry.id} is damaged: its result.json cannot be read, so its trials "
                f"were analysed again. Restore {run.folder} from a copy, or delete it."
            )
            entry = replace(entry, problem=problem)
        entry = replace(entry, verdict=result.verdict)
    if entry.purpose == "compare":  # its base differs from run to run, so it is no history
        return Digest(entry)
    anchor = result.revisions[BASE].commit if entry.purpose == "backfill" else None
    return Digest(entry, list(_facts(result)), list(_measurements(result, anchor)))


def _facts(result: Result) -> Iterator[tuple[str, str, Any]]:
    from benchctl.analysis.environment import FLEETING, flat_facts

    yield "", "benchctl", result.benchctl
    for (role, fact), value in flat_facts(result).items():
        if fact not in FLEETING:
            yield role, fact, value


def _measurements(result: Result, anchor: str | None) -> Iterator[Measurement]:
    machines = {benchmark.name: benchmark.machine for benchmark in result.benchmarks}
    labels = {benchmark.name: benchmark.labels for benchmark in result.benchmarks}
    params = {
        (benchmark.name, _canonical(case.values)): case.params
        for benchmark in result.benchmarks
        for case in benchmark.cases
    }

    def identity(row: Row, arm: str) -> str:
        return _canonical(
            ({"stat": row.stat} if result.chose_stat(row) else {})
            | ({"anchor": anchor} if anchor else {})
            | {
                "name": result.name,
                "benchmark": row.benchmark,
                "case": row.case,
                "arm": arm,
                "metric": row.metric,
                "unit": row.unit,
                "better": row.better,
                "machine": machines.get(row.benchmark, ""),
                "params": params.get((row.benchmark, _canonical(row.case)), {}).get(arm, {}),
            }
        )

    for row in result.results:
        if row.value is None or not math.isfinite(row.value):
            continue
        estimate = row.value, row.interval, [value for value in row.repeats if value is not None]
        heading = row.model_dump(include={"case_label", "case_texts", "secondary"})
        heading["labels"] = labels.get(row.benchmark, {})
        point = Measurement(identity(row, row.arm), json.dumps(heading), estimate)
        if row.versus and row.versus.relative is not None and math.isfinite(row.versus.relative):
            low, high = (
                None if end is None else 1 + end
                for end in row.versus.relative_interval or (None, None)
            )
            ratio: Estimate = 1 + row.versus.relative, (low, high), []
            point = replace(point, baseline=identity(row, row.versus.baseline), ratio=ratio)
        if point.ratio or not anchor:
            yield point


def _canonical(document: Any) -> str:
    return json.dumps(document, sort_keys=True)
