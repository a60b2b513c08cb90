"""Arranges series as asv's benchmarks: safe names, a grid of parameters, and lower is better."""

import hashlib
import html
import itertools
import json
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from benchctl import HistorySeries, Point

UNITS = {"s": "seconds", "B": "bytes"}
RECIPROCALS = {"1/s": ("seconds", "time for one"), "B/s": ("seconds", "time per byte")}


@dataclass(frozen=True)
class SiteLine:
    """One line of a graph. A value that asv cannot show is NaN."""

    machine: str
    coordinates: tuple[str, ...]
    points: tuple[Point, ...]


@dataclass(frozen=True)
class SiteBenchmark:
    """One of asv's benchmarks: a graph, with a line for each machine and parameter."""

    name: str
    title: str
    unit: str
    axes: tuple[str, ...]
    lines: tuple[SiteLine, ...]

    @property
    def params(self) -> list[list[str]]:
        columns = zip(*(line.coordinates for line in self.lines), strict=True)
        return [list(dict.fromkeys(column)) for column in columns]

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


def safe_name(text: str, longest: int = 48) -> str:
    """`text` if asv, URLs and any file system take it as it is; else a likeness with a checksum."""
    # Capitals earn a checksum too, as some file systems would merge `Size` with `size`.
    if re.fullmatch(rf"[a-z0-9_][a-z0-9_-]{{0,{longest - 1}}}", text):
        return text
    likeness = re.sub(r"[^A-Za-z0-9_]+", "-", text)[:longest].strip("-") or "x"
    return f"{likeness}-{hashlib.sha256(text.encode(errors='replace')).hexdigest()[:6]}"


def arrange(all_series: Iterable[HistorySeries]) -> list[SiteBenchmark]:
    groups: dict[tuple[str, ...], list[HistorySeries]] = defaultdict(list)
    for series in all_series:
        kind = series.name, series.benchmark, series.measure, series.unit, series.better
        groups[kind].append(series)
    benchmarks: dict[str, SiteBenchmark] = {}
    for key, group in groups.items():
        name = ".".join(map(safe_name, key[:3]))
        if name in benchmarks:
            name += "-" + safe_name(" ".join(key[3:]), 12)
        benchmarks.update((made.name, made) for made in _benchmarks(name, group))
    return list(benchmarks.values())


def _benchmarks(name: str, group: Sequence[HistorySeries]) -> Iterable[SiteBenchmark]:
    first = group[0]
    title = f"{first.benchmark}: {first.measure}"
    invert = first.better == "higher"
    unit, remark = UNITS.get(first.unit, re.sub(r"[^\w/% -]", "", first.unit)), ""
    if invert:
        unit, remark = RECIPROCALS.get(first.unit, (f"1/{unit}", "reciprocal"))
    axes, coordinates = _grid(group)

    def line(series: HistorySeries, cell: tuple[str, ...], points: tuple[Point, ...]) -> SiteLine:
        shown = tuple(map(_reciprocal, points)) if invert else points
        return SiteLine(safe_name(series.machine or "unknown"), cell, shown)

    cells = list(zip(group, coordinates, strict=True))
    values = tuple(line(series, cell, series.points) for series, cell in cells)
    yield SiteBenchmark(name, f"{title}, {remark}" if remark else title, unit, axes, values)
    overheads = tuple(line(s, cell, s.overhead.points) for s, cell in cells if s.overhead)
    if overheads:
        stem, metric = name.rsplit(".", 1)
        yield SiteBenchmark(
            f"{stem}.overhead.{metric}", f"{title} overhead", "x baseline", axes, overheads
        )


def _reciprocal(point: Point) -> Point:
    def flip(value: float) -> float:
        return 1 / value if value > 1e-300 else math.nan

    repeats = tuple(map(flip, point.repeats))
    return replace(point, value=flip(point.value), interval=None, repeats=repeats)


def _grid(group: Sequence[HistorySeries]) -> tuple[tuple[str, ...], list[tuple[str, ...]]]:
    """An axis for each swept parameter, one for the arm, and one for parameters that changed."""
    columns: dict[str, list[str]] = {}
    for key in dict.fromkeys(key for series in group for key in series.case):
        axis = safe_name(key) + ("_" if key in ("arm", "params") else "")
        columns[axis] = [_text(series.case.get(key, "-")) for series in group]
    cells = set(zip(*columns.values(), strict=True))
    cases = {json.dumps(series.case, sort_keys=True) for series in group}
    sparse = math.prod(len(set(column)) for column in columns.values()) > 4 * len(cases)
    if columns and (sparse or len(cells) < len(cases)):
        columns = {"case": [_text(json.dumps(series.case, sort_keys=True)) for series in group]}
    columns["arm"] = [_text(series.arm) for series in group]
    if any(series.variant for series in group):
        columns["params"] = [_text(series.variant or "-") for series in group]
    return tuple(columns), list(zip(*columns.values(), strict=True))


def _text(value: Any) -> str:
    """asv's pages parse a bare value as a number, and strip single quotes from any other."""
    if isinstance(value, int | float) and not isinstance(value, bool):
        return repr(value)
    return f"'{value if isinstance(value, str) else json.dumps(value)}'"
