"""Words and phrases for the parts of a result, the same in every view.

The TUI's first page imports this, so it must not load the result's classes.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, TypeVar

from benchctl import DEFAULT_ARM, one_line
from benchctl_reports.text import numbers

if TYPE_CHECKING:
    from benchctl import BudgetResult, Caveat, Comparison, Interval, Problem, Result, Row, Verdict

Doubt = TypeVar("Doubt", "Caveat", "Problem")

SEVERITY: dict[Verdict, int] = {"fail": 3, "inconclusive": 2, "warn": 1, "pass": 0}


def comparisons(row: Row) -> list[Comparison]:
    return [versus for versus in (row.versus, *row.contrasts) if versus]


def disagrees(versus: Comparison) -> bool:
    """Whether the ratio and the difference point opposite ways, as they can after a stall."""
    return (versus.relative or 0) * (versus.difference or 0) < 0


def difference_dissents(versus: Comparison) -> bool:
    """Whether the difference's interval suggests another change than the ratio decided on."""
    return versus.change != "same" and _side(versus.difference_interval) != leans(versus)


def leans(versus: Comparison) -> int:
    """1 or -1 if the deciding interval lies wholly above or below zero, and otherwise 0."""
    return _side(versus.relative_interval or versus.difference_interval)


def _side(interval: Interval | None) -> int:
    low, high = interval or (None, None)
    return 1 if (low or 0) > 0 else -1 if (high or 0) < 0 else 0


def value(row: Row) -> str:
    return numbers.estimate(row.value, row.interval, row.unit)


def kind(row: Row) -> str:
    """What its value is: a statistic, such as `median`, or else `estimated`, `exact` and so on."""
    kinds = {
        "estimated": row.assumption,
        "lower bound": row.bounded,
        "derived": row.derived,
        "exact": row.exact,
    }
    return next((name for name, applies in kinds.items() if applies), row.stat)


def change(versus: Comparison, unit: str) -> str:
    """`+20% (13 to 27)`, or the difference where there is no ratio."""
    if versus.relative is None:
        return numbers.difference(versus.difference, versus.difference_interval, unit, signed=True)
    return numbers.estimate(versus.relative, versus.relative_interval, "ratio", signed=True)


def speedup(versus: Comparison) -> str:
    """`1.52× (1.48 to 1.57)`"""
    number, ends = numbers.estimate_parts(versus.speedup, versus.speedup_interval, "count")
    if versus.speedup is None:
        return number
    return f"{number}× ({ends})" if ends else f"{number}×"


def limit(budget: BudgetResult) -> str:
    """`overhead ≤ 5% or 100 µs`"""
    words = {"min": "≥ ", "max": "≤ ", "max_overhead": "overhead ≤ "}
    parts = [
        words[name] + numbers.plain(budget.limit[name], budget.unit)
        for name in words
        if name in budget.limit
    ]
    if "allowance" in budget.limit:
        unit = budget.difference_unit or budget.unit
        parts.append(f"or {numbers.plain(budget.limit['allowance'], unit)}")
    if "warn" in budget.limit:
        parts.append(f"(warn {numbers.plain(budget.limit['warn'], budget.unit)})")
    return " ".join(parts)


def budget_value(budget: BudgetResult) -> str:
    """What was measured; both figures, where there is an allowance."""
    signed = "max_overhead" in budget.limit
    text = numbers.estimate(budget.value, budget.interval, budget.unit, signed)
    if "allowance" in budget.limit and budget.difference_unit not in (None, budget.unit):
        unit = str(budget.difference_unit)
        text += f", {numbers.estimate(budget.difference, budget.difference_interval, unit, True)}"
    return text


def verdict(budget: BudgetResult) -> str:
    text = f"{budget.verdict}, by the allowance only" if budget.by_allowance else budget.verdict
    notes = [note for note in ("advisory" if budget.advisory else None, budget.reason) if note]
    return f"{text} ({'; '.join(notes)})" if notes else text


def grouped_caveats(caveats: Iterable[Caveat], benchmarks: int) -> list[tuple[Caveat, str]]:
    """One caveat per code and remedy, and where it applies; a sweep would repeat it endlessly."""
    return _grouped(
        caveats,
        lambda caveat: (caveat.code, caveat.remedy),
        benchmarks > 1,
        size=lambda caveat: caveat.size,
    )


def grouped_problems(problems: Iterable[Problem]) -> list[tuple[Problem, str]]:
    """Each message once, and where it came up; a missing port would repeat it for every case."""
    return _grouped(problems, lambda problem: (problem.message, problem.remedy), True)


def _grouped(
    doubts: Iterable[Doubt],
    key: Callable[[Doubt], object],
    with_benchmark: bool,
    size: Callable[[Doubt], float] = lambda _: 0,
) -> list[tuple[Doubt, str]]:
    groups = defaultdict(list)
    for doubt in doubts:
        groups[key(doubt)].append(doubt)
    grouped = []
    for group in groups.values():
        worst = max(group, key=size)
        benchmark = worst.benchmark if with_benchmark else None
        more = f"and {len(group) - 1} more" if len(group) > 1 else None
        grouped.append((worst, place(benchmark, worst.case_label, worst.arm, more)))
    return grouped


def place(*parts: str | None) -> str:
    """A benchmark, a case and an arm, as far as they are given. A lone arm has no name to tell."""
    return ", ".join(part for part in parts if part and part != DEFAULT_ARM)


def is_word(text: str) -> bool:
    """Whether a swept value is understood without its parameter's name."""
    return text[:1].isalpha() and text.lower() not in ("true", "false", "none", "null", "auto")


def case_name(texts: Mapping[str, str], in_prose: bool = False) -> str:
    """A word needs no `name=`. In prose or among several, nor does a quantity's unique unit.

    In prose, a count of things reads `64 channels`.
    """
    may_be_bare = in_prose or len(texts) > 1
    units = [text[-1] for text in texts.values() if " " in text]
    return ", ".join(
        text
        if is_word(text) or (may_be_bare and " " in text and units.count(text[-1]) == 1)
        else f"{text} {name}"
        if in_prose and text.isdigit() and text != "1" and re.fullmatch("[a-z]+[^asiu_]s", name)
        else f"{name}={text}"
        for name, text in texts.items()
    )


def plain_lines(text: str) -> str:
    """As `one_line`, but the line breaks stay."""
    return "\n".join(map(one_line, text.splitlines()))


def prose(text: str) -> str:
    """A plugin's text, with the backticks of a docstring as quotation marks."""
    return re.sub(r"`([^`]+)`", r"‘\1’", text)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def all_of(number: int, noun: str) -> str:
    return f"both {noun}s" if number == 2 else f"all {counted(number, noun)}"


def tally(budgets: Iterable[BudgetResult]) -> str:
    """`1 fail, 5 pass`"""
    counts = Counter(budget.verdict for budget in budgets)
    return ", ".join(f"{counts[name]} {name}" for name in SEVERITY if counts[name])


def repeats(rows: Iterable[Row]) -> str:
    """`5 repeats`, or `20 to 60 repeats`"""
    counts = sorted({len(row.repeats) for row in rows}) or [0]
    return (f"{counts[0]} to " if len(counts) > 1 else "") + counted(counts[-1], "repeat")


def doubt(row: Row, versus: Comparison | None) -> str | None:
    """Why a figure may understate a cost: the arm's own, or that of the one it is set against."""
    if row.doubt or not (versus and versus.baseline_doubt):
        return row.doubt
    return f"for {versus.baseline}, {versus.baseline_doubt}"


def basis(rows: Iterable[Row]) -> str:
    """How many calls the least measured arm's figure rests on; empty if calls were not timed."""
    bases = [row.basis for row in rows if row.basis]
    if not bases:
        return ""
    least = min(bases, key=lambda basis: basis.calls)
    calls = f"{least.calls:,} calls" if least.calls > 1 else "one call"
    text = f"Each figure rests on at least {calls} ({numbers.plain(_rough(least.seconds), 's')})"
    if retaken := sum(basis.retaken for basis in bases):
        text += f", with {counted(retaken, 'disturbed block')} taken again"
    shortest = min(bases, key=lambda basis: basis.stretch_calls)
    if not shortest.stretch_calls:
        return f"{text}."
    seconds = numbers.plain(_rough(shortest.stretch_seconds), "s")
    return (
        f"{text}. Unbroken stretches checked that, but may miss a cost rarer than once in "
        f"{shortest.stretch_calls:,} calls ({seconds})."
    )


def _rough(number: float) -> float:
    return float(f"{number:.2g}")


def revisions(result: Result) -> list[str]:
    """`base: 1a2b3c4d5e Parse dates lazily`, for each revision that was measured."""
    several = len(result.revisions) > 1
    return [f"{arm if several else 'revision'}: {r}" for arm, r in result.revisions.items()]


def level(row: Row) -> str:
    return f"{100 * row.confidence:.4g}%"


def worst_first(budgets: Iterable[BudgetResult]) -> list[BudgetResult]:
    """By verdict, and then by how far each has gone towards its limit."""
    return sorted(budgets, key=_weight, reverse=True)


def advisory_last(budgets: Iterable[BudgetResult]) -> list[BudgetResult]:
    """The worst first, but all that count before any that does not."""
    return sorted(worst_first(budgets), key=lambda budget: budget.advisory)


def deciding(budgets: Iterable[BudgetResult]) -> BudgetResult | None:
    """The worst of those that count."""
    return max((budget for budget in budgets if not budget.advisory), key=_weight, default=None)


def _weight(budget: BudgetResult) -> tuple[int, bool, float]:
    overhead = "max_overhead" in budget.limit
    value = (budget.value or 0) * (-1 if "min" in budget.limit else 1)
    size = abs(next(iter(budget.limit.values()), 1)) or 1
    return SEVERITY[budget.verdict], overhead, value / size


def run_names(result: Result) -> dict[str, str]:
    """Short names for compared runs, by id."""
    return _names([(run.id, run.label, run.name) for run in result.runs])


def short_names(results: Iterable[Result]) -> dict[str, str]:
    return _names([(result.id, result.label, result.name) for result in results])


def _names(runs: list[tuple[str, str | None, str]]) -> dict[str, str]:
    """Labels, or else the specs' names, where those tell the runs apart."""
    names = [label or name for _, label, name in runs]
    if len(set(names)) < len(names):
        names = [f"run {number}" for number in range(1, len(runs) + 1)]
    return {run[0]: name for run, name in reversed(list(zip(runs, names, strict=True)))}


def attributed_caveats(result: Result) -> list[Caveat]:
    """Its caveats. In a comparison, each that comes from one run starts with that run's name."""
    names = run_names(result)
    return [
        c.model_copy(update={"message": f"In {names[c.run]}: {c.message}"}) if c.run in names else c
        for c in result.caveats
    ]
