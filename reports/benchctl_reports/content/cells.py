"""Values as cells, and a benchmark's rows arranged for look-up."""

import re
from dataclasses import replace
from typing import Self

from benchctl import BenchmarkInfo, BudgetResult, Comparison, Interval, Quantity, Result, Row
from benchctl_reports.document import Cell
from benchctl_reports.text import numbers, wording
from benchctl_reports.text.names import arms_of

NOTHING = Cell(numbers.MISSING, numeric=True)
#: Follows a value that is a bound or rests on an assumption.
RESERVED = "†"


def number(text: str) -> Cell:
    return Cell(text, numeric=True)


def estimate(
    value: float | None,
    interval: Interval | None,
    unit: str,
    *,
    signed: bool = False,
    word: str = "",
    tone: str = "",
    of: Row | BudgetResult | None = None,
) -> Cell:
    """In a table, it shares its unit with all that is `of` the same metric, or else its column."""
    text, ends = numbers.estimate_parts(value, interval, unit, signed)
    raw = numbers.RawFigure(value, interval, unit, signed)
    return Cell(text, ends, word, tone, True, raw, (of.benchmark, of.metric) if of else None)


def value(row: Row | None) -> Cell:
    if row is None:
        return NOTHING
    mark = RESERVED if row.bounded or row.assumption else ""
    cell = estimate(row.value, row.interval, row.unit, word=mark, of=row)
    rivals = numbers.RawFigure(row.value, row.interval, row.unit, rivals=row.case_label)
    return replace(cell, raw=rivals)


def sample(figure: float | None, row: Row, deviation: float | None = None) -> Cell:
    """A statistic of a row's samples: `130 µs`, or `130 ± 100 µs`."""
    raw = numbers.RawFigure(figure, None, row.unit, deviation=deviation)
    [(text, _)] = numbers.together([raw])
    return Cell(text, numeric=True, raw=raw, kind=(row.benchmark, row.metric))


def change(versus: Comparison | None, unit: str) -> Cell:
    """The relative change, or the difference where there is no ratio; and what it amounts to."""
    if versus is None:
        return NOTHING
    word = "regression" if versus.regression else versus.change
    if versus.relative is None:
        return replace(difference(versus, unit), word=word, tone=word)
    figures = versus.relative, versus.relative_interval, "ratio"
    return estimate(*figures, signed=True, word=word, tone=word)


def difference(versus: Comparison, unit: str) -> Cell:
    figures = versus.difference, versus.difference_interval, unit
    if unit == "ratio":  # which has one scale, and differs by points
        return Cell(*numbers.difference_parts(*figures, signed=True), numeric=True)
    return estimate(*figures, signed=True)


def own(content: str | Quantity | None) -> Cell:
    """A cell of a scenario's table."""
    if isinstance(content, Quantity):
        return estimate(content.value, content.interval, content.unit, word=content.mark)
    if content is None:
        return NOTHING
    return Cell(content, numeric=bool(re.fullmatch(r"\d+(\.\d+)?", content)))


def arm(name: str) -> Cell:
    return Cell(wording.place(name))


def has_samples(row: Row) -> bool:
    """Whether there is more to tell of the samples than the repeats tell."""
    return not (row.counts or row.exact or row.derived) and row.samples.n > len(row.repeats)


class Measured:
    """One benchmark's part of a result."""

    def __init__(self, result: Result, info: BenchmarkInfo) -> None:
        self.info = info
        self.rows = result.rows(benchmark=info.name)
        self.budgets = [budget for budget in result.budgets if budget.benchmark == info.name]
        self.tables = [table for table in result.tables if table.benchmark == info.name]
        self.by_metric = _by_metric(self.rows, info)
        self.main = self._main_metrics()
        self.minor = [name for name in self.by_metric if name not in self.main]
        self.arms = arms_of(info, self.rows)
        #: By each case's label, its swept values as they were typed.
        self.cases = {row.case_label: row.case_texts for row in self.rows}
        names = dict.fromkeys(name for parts in self.cases.values() for name in parts)
        #: The parameters that differ between the cases.
        self.swept = [name for name in names if len(self.values_of(name)) > 1]

    @classmethod
    def each(cls, result: Result) -> list[Self]:
        return [cls(result, info) for info in result.benchmarks]

    @property
    def main_rows(self) -> list[Row]:
        return [row for name in self.main for row in self.by_metric[name]]

    def _main_metrics(self) -> list[str]:
        """Those that have a budget or are not secondary; failing that, all."""
        judged = {budget.metric for budget in self.budgets}
        main = [n for n, rows in self.by_metric.items() if n in judged or not rows[0].secondary]
        return main or list(self.by_metric)

    def values_of(self, name: str) -> list[str]:
        return list(dict.fromkeys(parts.get(name, "") for parts in self.cases.values()))

    def keys(self, label: str, names: list[str] | None = None) -> list[Cell]:
        parts = self.cases[label]
        return [Cell(parts.get(name, "")) for name in (self.swept if names is None else names)]

    def case_name(self, label: str, names: list[str] | None = None) -> str:
        """A label without what all cases share."""
        parts = self.cases.get(label, {})
        wanted = self.swept if names is None else names
        return wording.case_name({name: parts[name] for name in wanted if name in parts})

    def description(self, metric: str) -> str:
        return next((m.description for m in self.info.metrics if m.name == metric), "")


def _by_metric(rows: list[Row], info: BenchmarkInfo) -> dict[str, list[Row]]:
    """In the order in which the scenario declares them."""
    found: dict[str, list[Row]] = {metric.name: [] for metric in info.metrics}
    for row in rows:
        found.setdefault(row.metric, []).append(row)
    return {name: own for name, own in found.items() if own}
