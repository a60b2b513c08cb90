"""Tidy CSV in base units, at full precision. `kind` says what each line is."""

import csv
import io
import json
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import zip_longest
from typing import Any

from benchctl import BudgetResult, Comparison, Interval, Quantity, Result, Row, Run, Table, one_line
from benchctl_reports.text import wording

Line = dict[str, Any]

SAMPLES = ("n", "median", "mean", "p95", "p99", "stdev", "cov", "min", "max")
COLUMNS = (
    *("kind", "run", "name", "label", "benchmark", "case", "arm", "metric", "stat", "unit"),
    *("better", "value", "low", "high", "confidence", "repeats", *SAMPLES, "baseline"),
    *("difference", "difference_low", "difference_high"),
    *("relative", "relative_low", "relative_high", "t", "p", "p_adjusted", "cohens_d", "change"),
    *("limit", "verdict", "table", "row", "column", "note", "caveats"),
)


def render(results: Sequence[Result], runs: Sequence[Run]) -> str:
    lines = [
        {"run": result.id, "name": result.name, "label": result.label, **line}
        for result in results
        for line in _lines(result)
    ]
    columns = list(dict.fromkeys([*COLUMNS, *(name for line in lines for name in line)]))
    return as_csv([columns, *([line.get(name) for name in columns] for line in lines)])


def as_csv(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_inert, row) for row in rows)
    return text.getvalue()


def swept(case: Mapping[str, Any]) -> Line:
    return {f"case.{name}": value for name, value in case.items()}


def _inert(value: object) -> object:
    """A spreadsheet runs a text that starts like a formula, unless an apostrophe precedes it."""
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, list | dict):
        return json.dumps(value)
    if isinstance(value, str):
        text = one_line(value)
        return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
    return value


def _lines(result: Result) -> Iterator[Line]:
    for row in result.results:
        yield _row(result, row) | {"kind": "result"} | _comparison(row.versus)
        for contrast in row.contrasts:
            yield _place(result, row) | {"kind": "contrast"} | _comparison(contrast)
    for budget in result.budgets:
        notes = {"advisory": budget.advisory, "by the allowance only": budget.by_allowance}
        yield {
            **_place(result, budget),
            **_estimate("", budget.value, budget.interval),
            **_estimate("difference", budget.difference, budget.difference_interval),
            "kind": "budget",
            "limit": wording.limit(budget),
            "verdict": budget.verdict,
            "note": _note(notes, budget.reason),
        }
    for table in result.tables:
        yield from _table(table)
    for problem in result.problems:
        where = {"benchmark": problem.benchmark, "case": problem.case_label, "arm": problem.arm}
        yield {"kind": "problem", **where, "note": problem.message}


def _place(result: Result, row: Row | BudgetResult) -> Line:
    codes = dict.fromkeys(
        caveat.code
        for caveat in result.caveats
        if caveat.benchmark in (None, row.benchmark)
        and caveat.case in (None, row.case)
        and caveat.arm in (None, row.arm)
    )
    fields = {name: getattr(row, name) for name in ("benchmark", "arm", "metric", "stat", "unit")}
    return fields | {"case": row.case_label, "caveats": " ".join(codes)} | swept(row.case)


def _row(result: Result, row: Row) -> Line:
    bound = "lower bound" if row.bounded else None
    doubt = f"assuming {row.assumption}" if row.assumption else bound
    return {
        **_place(result, row),
        **_estimate("", row.value, row.interval),
        **{name: getattr(row.samples, name) for name in SAMPLES},
        "better": row.better,
        "confidence": row.confidence,
        "repeats": len(row.repeats),
        "note": _note({"exact": row.exact, "derived": row.derived}, doubt),
    }


def _note(flags: dict[str, bool], last: str | None) -> str:
    return "; ".join(filter(None, [*(word for word in flags if flags[word]), last]))


def _estimate(name: str, value: float | None, interval: Interval | None) -> Line:
    low, high = interval or (None, None)
    prefix = name and f"{name}_"
    return {name or "value": value, f"{prefix}low": low, f"{prefix}high": high}


def _comparison(versus: Comparison | None) -> Line:
    if versus is None:
        return {}
    names = ("baseline", "t", "p", "p_adjusted", "cohens_d", "change")
    return {
        **{name: getattr(versus, name) for name in names},
        **_estimate("difference", versus.difference, versus.difference_interval),
        **_estimate("relative", versus.relative, versus.relative_interval),
    }


def _table(table: Table) -> Iterator[Line]:
    """A line for each cell. The texts that a row starts with name it."""
    for cells in table.rows:
        keys = next((at for at, cell in enumerate(cells) if not isinstance(cell, str)), 1)
        name = ", ".join(str(cell) for cell in cells[:keys] if cell)
        line = {"kind": "table", "benchmark": table.benchmark, "table": table.title, "row": name}
        for column, cell in list(zip_longest(table.columns, cells))[keys:] or [("", "")]:
            if isinstance(cell, Quantity):
                figures = _estimate("", cell.value, cell.interval)
                yield line | figures | {"column": column, "unit": cell.unit, "note": cell.mark}
            elif cell is not None:
                yield line | {"column": column, "note": cell}
