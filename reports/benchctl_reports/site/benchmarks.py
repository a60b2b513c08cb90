"""Arranges trends as asv's benchmarks: safe names, and a grid of parameters."""

import html
import itertools
import json
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from benchctl import HistorySeries, Point
from benchctl_reports.content.trends import Trend

from .names import Names

#: What asv calls each unit. It scales the first two, and `site.js` all of them.
UNITS = {
    "s": "seconds",
    "B": "bytes",
    "B/s": "bytes per second",
    "1/s": "per second",
    "ratio": "share",
    "count": "count",
}
OVERHEAD = "x baseline"
RECIPROCALS = {"per second": "time for one", "bytes per second": "time per byte"}


@dataclass(frozen=True)
class SiteLine:
    """One line of a graph. A value that asv cannot show is NaN."""

    trend: Trend
    machine: str
    coordinates: tuple[str, ...]
    points: Sequence[Point]


@dataclass(frozen=True)
class SiteBenchmark:
    """One of asv's benchmarks: a graph, with a line for each machine and parameter."""

    name: str
    #: What is measured, as in `latency against plain`.
    measure: str
    unit: str
    better: str
    axes: tuple[str, ...]
    lines: tuple[SiteLine, ...]

    @property
    def title(self) -> str:
        return f"{self.lines[0].trend.series.benchmark}: {self.measure}, {self.better} is better"

    @cached_property
    def params(self) -> list[list[str]]:
        columns = zip(*(line.coordinates for line in self.lines), strict=True)
        return [list(dict.fromkeys(column)) for column in columns]

    @cached_property
    def positions(self) -> dict[tuple[str, ...], int]:
        """Where each combination of parameters stands in asv's lists of results."""
        return {cell: place for place, cell in enumerate(itertools.product(*self.params))}

    def description(self) -> dict[str, Any]:
        """Its entry in benchmarks.json. asv inserts all but parameter values as raw HTML."""
        return {
            "name": self.name,
            "pretty_name": html.escape(self.title),
            "code": html.escape(self.title),
            "unit": self.unit,
            "params": self.params,
            "param_names": self.axes,
            "version": "1",
        }

    def for_comparing(self) -> "SiteBenchmark":
        """`asv compare` takes larger for worse, so it gets the reciprocal where that is not so."""
        if self.better == "lower":
            return self
        lines = (replace(line, points=[*map(_reciprocal, line.points)]) for line in self.lines)
        return replace(
            self,
            measure=RECIPROCALS.get(self.unit, f"reciprocal of {self.measure}"),
            unit="seconds" if self.unit in RECIPROCALS else f"1/{self.unit}",
            better="lower",
            lines=tuple(lines),
        )


def arrange(trends: Iterable[Trend]) -> list[SiteBenchmark]:
    groups: dict[tuple[str, str, str, str, str, bool], list[Trend]] = defaultdict(list)
    for trend in trends:
        series = trend.series
        kind = series.unit, series.better, bool(trend.baseline)
        groups[series.name, series.benchmark, series.measure, *kind].append(trend)
    names: dict[tuple[str, ...], Names] = defaultdict(Names)
    machines = Names()
    benchmarks = []
    for (spec, benchmark, measure, unit, better, is_overhead), group in groups.items():
        parts = [names[()](spec), names[spec,](benchmark), *(["overhead"] if is_overhead else [])]
        parts.append(names[spec, benchmark](measure, (unit, better)))
        measure = group[0].measure
        if is_overhead:
            baselines = dict.fromkeys(trend.label(str(trend.baseline)) for trend in group)
            measure += f" against {' or '.join(baselines)}"
        axes, cells = _grid([trend.series for trend in group])
        lines = tuple(
            SiteLine(trend, machines(trend.series.machine or "unknown"), cell, trend.points)
            for trend, cell in zip(group, cells, strict=True)
        )
        shown_unit = OVERHEAD if is_overhead else UNITS[unit]
        benchmarks.append(SiteBenchmark(".".join(parts), measure, shown_unit, better, axes, lines))
    return benchmarks


def _reciprocal(point: Point) -> Point:
    def flip(value: float) -> float:
        return 1 / value if value > 1e-300 else math.nan

    repeats = tuple(map(flip, point.repeats))
    return replace(point, value=flip(point.value), interval=None, repeats=repeats)


def _grid(group: Sequence[HistorySeries]) -> tuple[tuple[str, ...], list[tuple[str, ...]]]:
    """An axis for each swept parameter, one for the arm, and one for parameters that changed."""
    columns: dict[str, list[str]] = {}
    axis = Names("arm", "params", "commit", "machine", "branch")
    for key in dict.fromkeys(key for series in group for key in series.case):
        columns[axis(key)] = [_quoted(series.case_texts.get(key, "-")) for series in group]
    cases = [json.dumps(series.case, sort_keys=True) for series in group]
    sparse = math.prod(len(set(column)) for column in columns.values()) > 4 * len(set(cases))
    if columns and (sparse or not _tells_apart(zip(*columns.values(), strict=True), cases)):
        labels = [series.case_label or "-" for series in group]
        columns = {"case": [*map(_quoted, labels if _tells_apart(labels, cases) else cases)]}
    arms = [series.arm for series in group]
    names = ["each commit" if s.anchor else s.labels.get(s.arm, s.arm) for s in group]
    columns["arm"] = [*map(_quoted, names if _tells_apart(names, arms) else arms)]
    if any(series.variant for series in group):
        columns["params"] = [_quoted(series.variant or "-") for series in group]
    return tuple(columns), list(zip(*columns.values(), strict=True))


def _tells_apart(names: Iterable[object], things: Sequence[str]) -> bool:
    pairs = set(zip(names, things, strict=True))
    return len(pairs) == len({name for name, _ in pairs}) == len(set(things))


def _quoted(text: str) -> str:
    """asv's pages parse a bare value as a number, and strip single quotes from any other."""
    return text if re.fullmatch(r"-?(0|[1-9]\d{0,14})(\.\d{0,5}[1-9])?", text) else f"'{text}'"
