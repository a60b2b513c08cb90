"""Amends the data of asv's pages, which `templates/site.js` then words.

asv has made-up commits, takes larger for worse, and finds steps by a method that misses many. Its
pages get the real commits, and benchctl's steps.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from benchctl import display_scale

from .benchmarks import UNITS, SiteBenchmark, SiteLine
from .changes import SiteChange
from .export import graphs_folder, write_json
from .places import RunPlace


def amend(
    pages: Path,
    benchmarks: Sequence[SiteBenchmark],
    changes: Sequence[SiteChange],
    places: Mapping[str, RunPlace],
    hashes: Mapping[str, str],
) -> None:
    index = json.loads((pages / "index.json").read_bytes())
    numbers = {made_up: int(number) for number, made_up in index["revision_to_hash"].items()}
    revisions = {run: numbers[made_up] for run, made_up in hashes.items()}
    index["revision_to_hash"] = {revisions[run]: place.key for run, place in places.items()}
    index["benchctl"] = {
        "labels": {revisions[run]: place.label for run, place in places.items()},
        "scales": {name: _scales(unit) for unit, name in UNITS.items()},
        "graphs": {benchmark.name: _graph(benchmark) for benchmark in benchmarks},
        "changes": [_change(change, revisions) for change in changes],
    }
    write_json(pages / "index.json", index)
    write_json(pages / "regressions.json", {"regressions": _regressions(changes, revisions)})
    lists = defaultdict(list)
    for benchmark in benchmarks:
        for line in benchmark.lines:
            lists[line.machine].append(_listed(benchmark, line, revisions))
    for machine, rows in lists.items():
        write_json(pages / graphs_folder(machine) / "summary.json", rows)


def _scales(unit: str) -> list[tuple[str, float]]:
    """The unit's symbols with their sizes, the smallest first."""
    return list(dict.fromkeys(display_scale(1000.0**power, unit) for power in range(-3, 5)))


def _graph(benchmark: SiteBenchmark) -> dict[str, str]:
    spec = benchmark.lines[0].trend.series.name
    return {"title": f"{spec}, {benchmark.title}", "axis": f"{benchmark.better} is better"}


def _change(change: SiteChange, revisions: Mapping[str, int]) -> dict[str, Any]:
    run = change.place.run
    return {
        "benchmark": change.benchmark.name,
        "selection": change.selection,
        "revision": revisions[run.id],
        "name": change.name,
        "word": change.word,
        "tone": change.tone,
        "figures": change.shown.figures,
        "when": f"{run.date:%Y-%m-%d}, at {change.place.label} {run.subject or ''}".strip(),
        "page": change.place.page,
    }


def _regressions(changes: Iterable[SiteChange], revisions: Mapping[str, int]) -> list[list[Any]]:
    """In the form of asv's own."""
    return [
        [
            f"{change.benchmark.name}({', '.join(change.line.coordinates)})",
            f"{graphs_folder(change.line.machine)}/{change.benchmark.name}.json",
            {"machine": change.line.machine},
            change.benchmark.positions[change.line.coordinates],
            step.after,
            step.before,
            [[None, revisions[step.run.id], step.before, step.after]],
        ]
        for change in changes
        for step in [change.shown.step]
        if change.shown.stands
    ]


def _listed(
    benchmark: SiteBenchmark, line: SiteLine, revisions: Mapping[str, int]
) -> dict[str, Any]:
    """A row of asv's list: the latest value, and the chief step."""
    latest, shown = line.points[-1], line.trend.chief_step
    within = ", ".join(text.strip("'") for text in line.coordinates)
    return {
        "name": benchmark.name,
        "idx": benchmark.positions[line.coordinates],
        "pretty_name": f"{benchmark.title}({within})",
        "last_rev": revisions[latest.run.id],
        "last_value": latest.value,
        "prev_value": shown and shown.step.before,
        "change_rev": shown and [None, revisions[shown.step.run.id]],
    }
