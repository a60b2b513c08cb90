"""The steps of a history, as the site tells of them: each on its line, and grouped by run."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from urllib.parse import quote, urlencode

from benchctl_reports.content.trends import STATES, ShownStep

from .benchmarks import SiteBenchmark, SiteLine
from .places import RunPlace

WORDS = {
    "regression": "worse in the newest run",
    "accepted": "worse, accepted",
    "recovered": "worse, since recovered",
}


@dataclass(frozen=True)
class SiteChange:
    """One step of one line."""

    benchmark: SiteBenchmark
    line: SiteLine
    shown: ShownStep
    place: RunPlace

    @property
    def name(self) -> str:
        trend = self.line.trend
        several = any(line.machine != self.line.machine for line in self.benchmark.lines)
        where = f", on {trend.series.machine}" if several else ""
        return trend.name + where

    @property
    def word(self) -> str:
        return WORDS.get(self.shown.word, self.shown.word)

    @property
    def tone(self) -> str:
        return "worse" if self.shown.stands else self.shown.word

    @property
    def details(self) -> list[str]:
        """Without its run's own commit, which stands above them."""
        own = f"commit: {self.place.run.revision}"
        return [detail for detail in self.shown.details if not detail.startswith(own)]

    @property
    def selection(self) -> dict[str, str]:
        """What picks its line in the address of a graph."""
        axes = (f"p-{axis}" for axis in self.benchmark.axes)
        return {"machine": self.line.machine, **dict(zip(axes, self.line.coordinates, strict=True))}

    @property
    def graph(self) -> str:
        """The address of its line, with the step marked."""
        query = urlencode(self.selection | {"commits": self.place.key}, quote_via=quote)
        return f"#{self.benchmark.name}?{query}"

    @property
    def rank(self) -> tuple[bool, int, bool, float]:
        """Sorts the most pressing first."""
        step, trend = self.shown.step, self.line.trend
        is_ratio = step.before * step.after > 0
        size = abs(math.log(step.after / step.before)) if is_ratio else math.inf
        state = 0 if self.shown.stands else STATES.index(self.shown.word)
        return trend.series.secondary, state, bool(trend.baseline), -size


def changes_of(
    benchmarks: Iterable[SiteBenchmark], places: Mapping[str, RunPlace]
) -> list[SiteChange]:
    """Those of the newest run first."""
    changes = [
        SiteChange(benchmark, line, shown, places[shown.step.run.id])
        for benchmark in benchmarks
        for line in benchmark.lines
        for shown in line.trend.shown_steps
    ]
    changes.sort(key=lambda change: change.rank)
    return sorted(changes, key=lambda change: change.place.run.order, reverse=True)


def by_run(changes: Iterable[SiteChange]) -> Mapping[str, Sequence[SiteChange]]:
    grouped = defaultdict(list)
    for change in changes:
        grouped[change.place.run.id].append(change)
    return dict(grouped)
