"""Results in sentences, the same in every view."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from benchctl import BudgetResult, Caveat, Comparison, Problem, Result, Row, Verdict
from benchctl_reports import numbers

SEVERITY: dict[Verdict, int] = {"fail": 3, "inconclusive": 2, "warn": 1, "pass": 0}


def answers(result: Result) -> list[str]:
    """One sentence per benchmark, the one that decides the verdict first."""
    if result.runs:
        return comparison_answers(result, run_names(result))
    found = []
    for benchmark in result.benchmarks:
        rows = [row for row in result.results if row.benchmark == benchmark.name]
        budgets = [b for b in result.budgets if b.benchmark == benchmark.name and not b.advisory]
        budget = max(budgets, key=_weight, default=None)
        if not rows:
            severity, sentence = 2, "nothing was measured"
        elif budget:
            severity, sentence = SEVERITY[budget.verdict], budget_sentence(budget, rows)
            alike = sum(b.metric == budget.metric and b.limit == budget.limit for b in budgets)
            sentence += f"; the worst of {alike} verdicts" if alike > 3 else ""
        else:
            severity, sentence = -1, main_sentence(rows)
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
    told = verdict(budget)
    if budget.reason and budget.reason.startswith(("one repeat", "assuming")) and row:
        finding = finding.removesuffix(_reservation(row))  # the verdict says it
    return f"{finding}: {told}"


def change_sentence(row: Row, versus: Comparison) -> str:
    if versus.difference is None:
        return value_sentence(row)
    return _change_clause(row, versus, versus.difference) + _reservation(row)


def _change_clause(row: Row, versus: Comparison, difference: float) -> str:
    share = numbers.estimate_parts(versus.relative, versus.relative_interval, "ratio", True)[0]
    aside = "" if versus.relative is None else f", {share},"
    subject = f"{row.metric}{_at(row.case_label)}"
    low, high = versus.difference_interval or (None, None)
    if row.bounded and versus.change in ("better", "worse"):  # its difference is no figure to quote
        return f"{row.arm} changes {subject} by {change(versus, row.unit)}"
    if disagrees(versus) or (low is not None and high is not None and low <= 0 <= high):
        # The difference settles nothing, so the ratio, which decides the change, has the word.
        if versus.change == "same":
            return f"{row.arm} has the same {row.metric} as {versus.baseline}{_at(row.case_label)}"
        if versus.change != "unclear":
            amount = change(versus, row.unit)
            return f"{row.arm} changes {subject} by {amount}, for the {versus.change}"
        amount = numbers.estimate(difference, versus.difference_interval, row.unit, True)
        figures = change(versus, row.unit) if disagrees(versus) else amount + aside.rstrip(",")
        return f"{row.arm} makes no clear change to {subject}, {figures}"
    if difference >= 0:
        amount = numbers.estimate(difference, versus.difference_interval, row.unit)
        return f"{row.arm} adds {amount}{aside} to {subject}"
    ends = None if low is None or high is None else (-high, -low)
    amount = numbers.estimate(-difference, ends, row.unit)
    return f"{row.arm} cuts {subject} by {amount}{aside.rstrip(',')}"


def disagrees(versus: Comparison) -> bool:
    """Whether the ratio and the difference point opposite ways, as they can after a stall."""
    return (versus.relative or 0) * (versus.difference or 0) < 0


def value_sentence(row: Row) -> str:
    return f"{_of(row.metric, row.arm)}{_at(row.case_label)} is {value(row)}{_reservation(row)}"


def _reservation(row: Row) -> str:
    if row.assumption:
        return f", assuming {row.assumption}"
    if row.bounded:
        return ", going by lower bounds"
    return "" if row.interval or row.exact else " (one repeat, so no interval)"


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
        where = place(first.benchmark if benchmarks > 1 else None, first.case_label, first.arm)
        more = f"and {len(others)} more" if others else ""
        grouped.append((first, place(where, more) if where else more))
    return grouped


def grouped_problems(problems: Iterable[Problem]) -> list[tuple[Problem, str]]:
    """Each message once, and where it came up; a missing port would repeat it for every case."""
    groups = defaultdict(list)
    for problem in problems:
        groups[problem.message, problem.remedy].append(problem)
    return [
        (
            first,
            place(
                first.benchmark,
                first.case_label,
                first.arm,
                f"and {len(others)} more" if others else "",
            ),
        )
        for first, *others in groups.values()
    ]


def place(*parts: str | None) -> str:
    """A benchmark, a case and an arm, as far as they are given. A lone arm has no name to tell."""
    return ", ".join(part for part in parts if part and part != "default")


def prose(text: str) -> str:
    """A plugin's text, with the backticks of a docstring as quotation marks."""
    return re.sub(r"`([^`]+)`", r"‘\1’", text)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def tally(budgets: Iterable[BudgetResult]) -> str:
    """`1 fail, 5 pass`"""
    counts = Counter(budget.verdict for budget in budgets)
    return ", ".join(f"{counts[name]} {name}" for name in SEVERITY if counts[name])


def repeats(rows: Iterable[Row]) -> str:
    """`5 repeats`, or `20 to 60 repeats`"""
    counts = sorted({len(row.repeats) for row in rows}) or [0]
    return (f"{counts[0]} to " if len(counts) > 1 else "") + counted(counts[-1], "repeat")


def level(row: Row) -> str:
    return f"{100 * row.confidence:.4g}%"


def worst_first(budgets: Iterable[BudgetResult]) -> list[BudgetResult]:
    """By verdict, and then by how far each has gone towards its limit."""
    return sorted(budgets, key=_weight, reverse=True)


def _weight(budget: BudgetResult) -> tuple[int, bool, float]:
    overhead = "max_overhead" in budget.limit
    value = (budget.value or 0) * (-1 if "min" in budget.limit else 1)
    size = abs(next(iter(budget.limit.values()), 1)) or 1
    return SEVERITY[budget.verdict], overhead, value / size


def main_sentence(rows: list[Row]) -> str:
    main = [row for row in rows if row.metric == rows[0].metric]
    compared = [(row, row.versus) for row in main if row.versus]
    if not compared:
        return range_sentence(main)
    clear = [pair for pair in compared if pair[1].change in ("better", "worse")]
    # Where cases have names, not numbers, the spec puts the one that matters first.
    first = [pair for pair in clear if pair[0].case == main[0].case]
    if first and main[0].case and all(isinstance(v, str) for v in main[0].case.values()):
        clear, compared = first, [pair for pair in compared if pair[0].case == main[0].case]
    row, versus = max(clear or compared, key=lambda pair: abs(pair[1].relative or 0))
    among = "clear changes" if clear else "changes"
    count = 1 if versus.change == "same" else len(clear or compared)
    return change_sentence(row, versus) + (f" (the largest of {count} {among})" * (count > 1))


def range_sentence(rows: list[Row]) -> str:
    """The least and the most of one metric."""
    known = sorted((row for row in rows if row.value is not None), key=lambda row: row.value or 0)
    if len(known) < 2:
        return value_sentence((known or rows)[0])
    if known[0].value == known[-1].value:
        return f"{known[0].metric} is {value(known[0])} throughout{_reservation(known[0])}"
    several = len({row.arm for row in known}) > 1
    low, high = (
        f"{value(row)}{f' for {row.arm}' * several}{_at(row.case_label)}"
        for row in (known[0], known[-1])
    )
    subject = known[0].metric if several else _of(known[0].metric, known[0].arm)
    return f"{subject} runs from {low} to {high}{_reservation(known[-1])}"


def arm_sentences(rows: list[Row]) -> list[str]:
    """What each arm does to one metric, over all cases."""
    pairs: dict[tuple[str, str], list[tuple[Row, Comparison]]] = defaultdict(list)
    for row in rows:
        for versus in filter(None, (row.versus, *row.contrasts)):
            pairs[row.arm, versus.baseline].append((row, versus))
    sentences = []
    for (arm, baseline), found in pairs.items():
        counts = Counter(versus.change for _, versus in found)
        if len(found) == 1:
            sentence = change_sentence(*found[0])
        else:
            found.sort(key=lambda pair: pair[1].relative or pair[1].difference or 0)
            low, high = (
                f"{change(v, r.unit)}{_at(r.case_label)}" for r, v in (found[0], found[-1])
            )
            words = ", ".join(f"{n} {word}" for word, n in counts.most_common())
            sentence = f"{arm} changes {rows[0].metric} by between {low} and {high} ({words})"
            if set(counts) == {"same"}:
                sentence = f"{arm} has the same {rows[0].metric} in all {len(found)} cases"
        sentences.append(f"Against {baseline}, {sentence}")
    return sentences


def comparison_answers(result: Result, names: dict[str, str]) -> list[str]:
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
        elif clear := [pair for pair in pairs if pair[1].change in ("better", "worse")]:
            row, versus = max(clear, key=lambda pair: abs(math.log(pair[1].speedup or 1)))
            sentence += f"; the largest change is in {_of(row.metric, row.arm)}"
            sentence += f"{_at(row.case_label)} ({row.benchmark}), {change(versus, row.unit)}"
        sentences.append(sentence)
    return sentences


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


def joint_caveats(compared: Result) -> list[Caveat]:
    """Those of the comparison itself, without the ones that it carries over from its runs."""
    carried = tuple(f"In {run.id}: " for run in compared.runs)
    return [caveat for caveat in compared.caveats if not caveat.message.startswith(carried)]


def _of(metric: str, arm: str) -> str:
    return metric if arm == "default" else f"{metric} of {arm}"


def _at(case_label: str) -> str:
    return f" at {case_label}" if case_label else ""
