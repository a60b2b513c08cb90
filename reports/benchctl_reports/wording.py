"""Results in sentences, the same in every view."""

from collections import defaultdict
from collections.abc import Iterable

from benchctl import BudgetResult, Caveat, Comparison, Result, Row
from benchctl_reports import numbers

SEVERITY = {"fail": 3, "inconclusive": 2, "warn": 1, "pass": 0}


def answers(result: Result) -> list[str]:
    """One sentence per benchmark, the one that decides the verdict first."""
    if result.runs:
        return _comparison_answers(result)
    found = []
    for benchmark in result.benchmarks:
        rows = [row for row in result.results if row.benchmark == benchmark.name]
        budgets = [b for b in result.budgets if b.benchmark == benchmark.name and not b.advisory]
        budget = max(budgets, key=_weight, default=None)
        if not rows:
            severity, sentence = 2, "nothing was measured"
        elif budget:
            severity, sentence = SEVERITY[budget.verdict], budget_sentence(budget, rows)
        else:
            severity, sentence = -1, _main_sentence(rows)
        several = len(result.benchmarks) > 1
        found.append((severity, f"{benchmark.name}: {sentence}" if several else sentence))
    return [sentence for _, sentence in sorted(found, key=lambda item: -item[0])]


def budget_sentence(budget: BudgetResult, rows: Iterable[Row]) -> str:
    """`sealed adds 18 µs (12 to 24), +20%, to latency: pass, by the allowance only`"""
    place = (budget.case, budget.arm, budget.metric, budget.stat)
    row = next((r for r in rows if (r.case, r.arm, r.metric, r.stat) == place), None)
    if "max_overhead" in budget.limit and row and row.versus:
        finding = change_sentence(row, row.versus)
    else:
        metric = budget.metric if row else f"{budget.stat} {budget.metric}"
        subject = f"{metric} overhead" if "max_overhead" in budget.limit else metric
        finding = f"{_of(subject, budget.arm)}{_at(budget.case_label)} is {budget_value(budget)}"
        finding += f", against {limit(budget)}" if budget.limit else ""
    return f"{finding}: {verdict(budget)}"


def change_sentence(row: Row, versus: Comparison) -> str:
    if versus.difference is None:
        return value_sentence(row)
    share = numbers.estimate_parts(versus.relative, versus.relative_interval, "ratio", True)[0]
    aside = "" if versus.relative is None else f", {share},"
    subject = f"{row.metric}{_at(row.case_label)}"
    low, high = versus.difference_interval or (None, None)
    if low is not None and high is not None and low <= 0 <= high and versus.change != "worse":
        if versus.change == "same":
            return f"{row.arm} has the same {row.metric} as {versus.baseline}{_at(row.case_label)}"
        if versus.change == "unclear":
            amount = numbers.estimate(versus.difference, versus.difference_interval, row.unit, True)
            return f"{row.arm} makes no clear change to {subject}: {amount}{aside.rstrip(',')}"
    if versus.difference >= 0:
        amount = numbers.estimate(versus.difference, versus.difference_interval, row.unit)
        return f"{row.arm} adds {amount}{aside} to {subject}"
    ends = None if low is None or high is None else (-high, -low)
    amount = numbers.estimate(-versus.difference, ends, row.unit)
    return f"{row.arm} takes {amount}{aside} off {subject}"


def value_sentence(row: Row) -> str:
    return f"{_of(row.metric, row.arm)}{_at(row.case_label)} is {value(row)}"


def value(row: Row) -> str:
    return numbers.estimate(row.value, row.interval, row.unit)


def change(versus: Comparison, unit: str) -> str:
    """`+20% (13 to 27)`, or the difference where there is no ratio."""
    if versus.relative is None:
        return numbers.estimate(versus.difference, versus.difference_interval, unit, signed=True)
    return numbers.estimate(versus.relative, versus.relative_interval, "ratio", signed=True)


def speedup(versus: Comparison) -> str:
    """`1.52× (1.48 to 1.57)`"""
    number, ends = numbers.estimate_parts(versus.speedup, versus.speedup_interval, "count")
    return number if versus.speedup is None else f"{number}×" + (f" ({ends})" if ends else "")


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
    groups = defaultdict(list)
    for caveat in caveats:
        groups[caveat.code, caveat.remedy].append(caveat)
    grouped = []
    for first, *others in groups.values():
        parts = (first.benchmark if benchmarks > 1 else None, first.case_label, first.arm)
        place = ", ".join(part for part in parts if part and part != "default")
        grouped.append((first, f"{place}, and {len(others)} more" if place and others else place))
    return grouped


def _weight(budget: BudgetResult) -> tuple[int, bool, float]:
    overhead = "max_overhead" in budget.limit
    value = (budget.value or 0) * (-1 if "min" in budget.limit else 1)
    size = abs(next(iter(budget.limit.values()), 1)) or 1
    return SEVERITY[budget.verdict], overhead, value / size


def _main_sentence(rows: list[Row]) -> str:
    main = [row for row in rows if row.metric == rows[0].metric]
    compared = [(row, row.versus) for row in main if row.versus]
    if not compared:
        return value_sentence(main[0]) + "".join(
            f", and {value(row)}{_at(row.case_label)}" for row in main[1:][-1:]
        )
    row, versus = max(
        compared,
        key=lambda pair: (pair[1].change in ("better", "worse"), abs(pair[1].relative or 0)),
    )
    most = f" (the largest of {len(compared)} changes)" if len(compared) > 1 else ""
    return change_sentence(row, versus) + most


def _comparison_answers(result: Result) -> list[str]:
    names = run_names(result)
    sentences = []
    for run in dict.fromkeys(run.id for run in result.runs[1:]):
        pairs = [(r, r.versus) for r in result.results if r.run == run and r.versus]
        pairs = [pair for pair in pairs if not pair[0].secondary] or pairs
        counts = ", ".join(
            f"{n} {word}"
            for word in ("better", "worse", "same", "unclear")
            if (n := sum(versus.change == word for _, versus in pairs))
        )
        sentence = (
            f"{names[run]} against {names[result.runs[0].id]}: {counts or 'nothing to compare'}"
        )
        regressed = [pair for pair in pairs if pair[1].regression]
        if regressed:
            row, versus = max(regressed, key=lambda pair: abs(pair[1].relative or 0))
            sentence += f"; regression in {_of(row.metric, row.arm)}{_at(row.case_label)}"
            sentence += f" ({row.benchmark}), {change(versus, row.unit)}"
            sentence += f", and in {len(regressed) - 1} more" if len(regressed) > 1 else ""
        sentences.append(sentence)
    return sentences


def run_names(result: Result) -> dict[str, str]:
    """Short names for compared runs: their labels where those tell them apart."""
    labels = [run.label for run in result.runs]
    if all(labels) and len(set(labels)) == len(labels):
        return {run.id: str(run.label) for run in result.runs}
    return {run.id: f"run {index + 1}" for index, run in reversed(list(enumerate(result.runs)))}


def _of(metric: str, arm: str) -> str:
    return metric if arm == "default" else f"{metric} of {arm}"


def _at(case_label: str) -> str:
    return f" at {case_label}" if case_label else ""
