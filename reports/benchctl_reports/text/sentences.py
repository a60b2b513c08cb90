"""A result's answer in whole sentences, the same in every view."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable

from benchctl import DEFAULT_ARM, BudgetResult, Comparison, Result, Row
from benchctl_reports.text import numbers
from benchctl_reports.text.wording import (
    SEVERITY,
    budget_value,
    change,
    disagrees,
    limit,
    run_names,
    value,
    verdict,
    weight,
)


def answers(result: Result) -> list[str]:
    """One sentence per benchmark, the one that decides the verdict first."""
    if result.runs:
        return comparison_answers(result, run_names(result))
    found = []
    for benchmark in result.benchmarks:
        rows = [row for row in result.results if row.benchmark == benchmark.name]
        budgets = [b for b in result.budgets if b.benchmark == benchmark.name and not b.advisory]
        budget = max(budgets, key=weight, default=None)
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
        amount = numbers.difference(difference, versus.difference_interval, row.unit, True)
        figures = change(versus, row.unit) if disagrees(versus) else amount + aside.rstrip(",")
        return f"{row.arm} makes no clear change to {subject}, {figures}"
    doubtful = versus.change == "unclear" and versus.p_adjusted is not None
    if difference >= 0:
        amount = numbers.difference(difference, versus.difference_interval, row.unit)
        return f"{row.arm} {'may add' if doubtful else 'adds'} {amount}{aside} to {subject}"
    ends = None if low is None or high is None else (-high, -low)
    amount = numbers.difference(-difference, ends, row.unit)
    return f"{row.arm} {'may cut' if doubtful else 'cuts'} {subject} by {amount}{aside.rstrip(',')}"


def value_sentence(row: Row) -> str:
    return f"{_of(row.metric, row.arm)}{_at(row.case_label)} is {value(row)}{_reservation(row)}"


def _reservation(row: Row) -> str:
    if row.assumption:
        return f", assuming {row.assumption}"
    if row.bounded:
        return ", going by lower bounds"
    return "" if row.interval or row.exact else " (one repeat, so no interval)"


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
    told = []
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
        told.append(f"Against {baseline}, {sentence}")
    return told


def comparison_answers(result: Result, names: dict[str, str]) -> list[str]:
    told = []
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
        told.append(sentence)
    return told


def _of(metric: str, arm: str) -> str:
    return metric if arm == DEFAULT_ARM else f"{metric} of {arm}"


def _at(case_label: str) -> str:
    return f" at {case_label}" if case_label else ""
