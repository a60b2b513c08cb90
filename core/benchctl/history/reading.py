"""Reads series out of the index."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from statistics import median
from typing import Any

from benchctl.errors import UsageError, did_you_mean
from benchctl.store import Store
from benchctl.store.run import ACCEPTED

from .index import ENTRY, entry
from .model import History, HistorySeries, Overhead, Point, RunEntry

#: By role and fact.
Facts = dict[tuple[str, str], Any]


class Reader:
    """Builds a `History` from an open index."""

    def __init__(
        self, db: sqlite3.Connection, store: Store, last: int, quick: bool, unfinished: bool
    ) -> None:
        self._db = db
        self._last = last
        status = "status != 'damaged'" if unfinished else "status = 'complete'"
        self._included = status if quick else f"{status} AND NOT quick"
        self._accepted = cache(lambda id: (store.runs / id / ACCEPTED).exists())
        self._entry = cache(entry)
        self._text = cache(self._read_text)
        self._environment = cache(self._read_environment)
        #: By run, for the runs that have a point.
        self.facts: dict[str, Facts] = {}

    def history(self, names: Sequence[str], wanted: Callable[[HistorySeries], bool]) -> History:
        query = "SELECT DISTINCT name FROM runs WHERE status != 'damaged' ORDER BY name"
        known = [name for (name,) in self._db.execute(query)]
        for name in names:
            if name not in known:
                raise UsageError(
                    f"the store has no run of a spec named '{name}'",
                    did_you_mean(name, known) or "`benchctl list runs` shows the runs.",
                )
        series: list[HistorySeries] = []
        newest: list[RunEntry] = []
        left_out: list[RunEntry] = []
        for name in dict.fromkeys(names or known):
            recent = self._runs(name, self._included, self._last)
            newest += recent[:1]
            left_out += [run for run in self._runs(name, "1", 1) if run not in recent[:1]]
            found = (self._series(*heading) for heading in self._headings(recent))
            series += filter(wanted, _with_variants(list(found)))
        problems = self._db.execute("SELECT problem FROM runs WHERE problem NOT NULL ORDER BY id")
        warnings = tuple(problem for (problem,) in problems)
        return History(tuple(series), tuple(newest), tuple(left_out), warnings)

    def _runs(self, name: str, condition: str, limit: int) -> list[RunEntry]:
        query = f"""SELECT {ENTRY} FROM runs
            WHERE name = ? AND purpose IS NOT 'compare' AND {condition}
            ORDER BY time DESC, depth DESC, id DESC LIMIT ?"""
        return list(map(self._entry, self._db.execute(query, (name, limit))))

    def _headings(self, runs: Sequence[RunEntry]) -> list[tuple[int, int]]:
        """The series that these runs have, in the order of the first run that has each."""
        query = "SELECT series, heading FROM points WHERE run = ? ORDER BY place"
        headings: dict[int, int] = {}
        for run in runs:
            for series, heading in self._db.execute(query, (run.id,)):
                headings.setdefault(series, heading)
        return list(headings.items())

    def _series(self, key: int, heading: int) -> HistorySeries:
        query = f"""SELECT estimate, baseline, ratio, facts, {ENTRY}
            FROM points CROSS JOIN runs ON run = id WHERE series = ? AND {self._included}
            ORDER BY points.time DESC, depth DESC, run DESC LIMIT ?"""
        rows = self._db.execute(query, (key, self._last)).fetchall()[::-1]
        # Ratios to another baseline, or to one with other parameters, are not comparable.
        baseline = next((row[1] for row in reversed(rows) if row[1]), None)
        points, ratios = [], []
        for row in rows:
            run = self._entry(row[4:])
            self.facts[run.id] = self._environment(row[3])
            points.append(self._point(run, row[0]))
            if baseline and row[1] == baseline:
                ratios.append(self._point(run, row[2]))
        if "anchor" in self._text(key):
            points, ratios = _anchored(points, ratios), []
        return HistorySeries(
            **self._text(key),
            **self._text(heading),
            points=tuple(points),
            overhead=Overhead(self._text(baseline)["arm"], tuple(ratios)) if ratios else None,
        )

    def _point(self, run: RunEntry, estimate: str) -> Point:
        value, ends, repeats = json.loads(estimate)
        interval = (ends[0], ends[1]) if ends and None not in ends else None
        return Point(run, value, interval, tuple(repeats), self._accepted(run.id))

    def _read_text(self, key: int) -> Any:
        [(text,)] = self._db.execute("SELECT text FROM texts WHERE id = ?", (key,))
        return json.loads(text)

    def _read_environment(self, key: int) -> Facts:
        return {(role, fact): value for role, fact, value in self._read_text(key)}


def _anchored(values: list[Point], ratios: list[Point]) -> list[Point]:
    """Values as if the machine had always run the anchor at its median speed."""
    level = median(own.value / ratio.value for own, ratio in zip(values, ratios, strict=True))
    return [
        replace(
            ratio,
            value=ratio.value * level,
            interval=ratio.interval and (ratio.interval[0] * level, ratio.interval[1] * level),
        )
        for ratio in ratios
    ]


def _with_variants(all_series: list[HistorySeries]) -> list[HistorySeries]:
    def place(series: HistorySeries) -> tuple[str, ...]:
        return series.benchmark, json.dumps(series.case), series.arm, series.measure, series.machine

    alike = defaultdict(list)
    for series in all_series:
        alike[place(series)].append(series)
    return [
        replace(series, variant=_variant(series, alike[place(series)])) for series in all_series
    ]


def _variant(series: HistorySeries, alike: list[HistorySeries]) -> str:
    def settings(of: HistorySeries) -> dict[str, str]:
        texts = {k: v if isinstance(v, str) else json.dumps(v) for k, v in of.params.items()}
        anchor = {"against": of.anchor[:10]} if of.anchor else {}
        return {"unit": of.unit, "better": of.better} | anchor | texts

    if len(alike) == 1:
        return ""
    own, others = settings(series), [settings(other) for other in alike]
    keys = dict.fromkeys(key for other in others for key in other)
    differing = [key for key in keys if any(other.get(key) != own.get(key) for other in others)]
    text = ", ".join(f"{key}={own.get(key, 'unset')}" for key in differing)
    return text or json.dumps(series.params)
