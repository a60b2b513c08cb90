"""A result's answer in whole sentences, the same in every view."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable

from benchctl import DEFAULT_ARM, BudgetResult, Comparison, Result, Row
from benchctl_reports.text import numbers, wording
from benchctl_reports.text.wording import change, disagrees, value

CHANGES = ("better", "worse", "same", "unclear")
Pairs = list[tuple[Row, Comparison]]


def answers(result: Result) -> list[str]:
    """One sentence per benchmark, the one that decides the verdict first."""
    return [sentence for _, sentence in answers_by_benchmark(result)]


def answers_by_benchmark(result: Result) -> list[tuple[str, str]]:
    """Each answer after its benchmark's name, which is empty in a comparison of runs."""
    if result.runs:
        return [("", told) for told in comparison_answers(result, wording.run_names(result))]
    found = []
    for name in (benchmark.name for benchmark in result.benchmarks):
        rows = result.rows(benchmark=name)
        budgets = [b for b in result.budgets if b.benchmark == name and not b.advisory]
        if not rows:
            severity, sentence = 2, "nothing was measured"
        elif budget := wording.deciding(budgets):
            severity, sentence = wording.SEVERITY[budget.verdict], budget_sentence(budget, rows)
            alike = sum(b.metric == budget.metric and b.limit == budget.limit for b in budgets)
            sentence += f"; the worst of {alike} verdicts" if alike > 3 else ""
        else:
            severity, sentence = -1, main_sentence(rows)
        several = len(result.benchmarks) > 1
        found.append((severity, name, f"{name}: {sentence}" if several else sentence))
    return [(name, sentence) for _, name, sentence in sorted(found, key=lambda item: -item[0])]


def budget_sentence(budget: BudgetResult, rows: Iterable[Row]) -> str:
    """`sealed adds 18 µs (12 to 24), +20%, to latency: pass, by the allowance only`"""
    place = (budget.case, budget.arm, budget.metric, budget.stat)
    row = next((r for r in rows if (r.case, r.arm, r.metric, r.stat) == place), None)
    if "max_overhead" in budget.limit and row and row.versus:
        finding = _change_clause(row, row.versus)
        verdict_says_it = budget.reason_code == "one-repeat" or budget.assumption or budget.doubt
        finding += "" if verdict_says_it else _reservation(row, row.versus)
    else:
        metric = budget.metric if row else f"{budget.stat} {budget.metric}"
        subject = f"{metric} overhead" if "max_overhead" in budget.limit else metric
        finding = f"{_of(subject, budget)} is {wording.budget_value(budget)}"
        finding += f", against {wording.limit(budget)}" if budget.limit else ""
        finding += f", but {row.doubt}" if row and row.doubt and not budget.doubt else ""
    return f"{finding}: {wording.verdict(budget)}"


def change_sentence(row: Row, versus: Comparison) -> str:
    return _change_clause(row, versus) + _reservation(row, versus)


def _change_clause(row: Row, versus: Comparison) -> str:
    if (difference := versus.difference) is None:
        return f"{_of(row.metric, row)} is {value(row)}"
    share = numbers.estimate_parts(versus.relative, versus.relative_interval, "ratio", True)[0]
    aside = "" if versus.relative is None else f", {share},"
    subject = f"{row.metric}{_at(row.case_label)}"
    low, high = versus.difference_interval or (None, None)
    if versus.change == "unclear" and wording.doubt(row, versus):
        against = f"{share} against {versus.baseline}" if aside else f"against {versus.baseline}"
        return f"{_of(row.metric, row)} reads {value(row)}, {against}"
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


def _reservation(row: Row, versus: Comparison | None = None) -> str:
    if doubt := wording.doubt(row, versus):
        return f", but {doubt}"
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
    clear = _clear(compared)
    # Where cases have names, not numbers, the spec puts the one that matters first.
    if all(isinstance(setting, str) for setting in main[0].case.values()):
        clear = [pair for pair in clear if pair[0].case == main[0].case] or clear
    row, versus = _largest(clear or compared)
    sentence = change_sentence(row, versus)
    if versus.change != "same" and (count := len(clear or compared)) > 1:
        sentence += f" (the largest of {count} {'clear changes' if clear else 'changes'})"
    return sentence


def _clear(pairs: Pairs) -> Pairs:
    return [pair for pair in pairs if pair[1].change in ("better", "worse")]


def _largest(pairs: Pairs) -> tuple[Row, Comparison]:
    return max(pairs, key=lambda pair: abs(pair[1].relative or 0))


def range_sentence(rows: list[Row]) -> str:
    """The least and the most of one metric."""
    known = sorted((row for row in rows if row.value is not None), key=lambda row: row.value or 0)
    if len(known) < 2:
        row = (known or rows)[0]
        return f"{_of(row.metric, row)} is {value(row)}{_reservation(row)}"
    if known[0].value == known[-1].value:
        return f"{known[0].metric} is {value(known[0])} throughout{_reservation(known[0])}"
    least, most = known[0], known[-1]
    if len({row.arm for row in known}) > 1:
        subject = least.metric
        low, high = (f"{value(row)} for {row.arm}{_at(row.case_label)}" for row in (least, most))
    else:
        subject = _of_arm(least.metric, least.arm)
        low, high = (f"{value(row)}{_at(row.case_label)}" for row in (least, most))
    return f"{subject} runs from {low} to {high}{_reservation(least if least.doubt else most)}"


def arm_sentences(rows: list[Row]) -> list[str]:
    """What each arm does to one metric, over all cases."""
    pairs: dict[tuple[str, str], Pairs] = defaultdict(list)
    for row in rows:
        for versus in wording.comparisons(row):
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
        pairs = [(row, row.versus) for row in result.rows(run=run) if row.versus]
        pairs = [pair for pair in pairs if not pair[0].secondary] or pairs
        counts = Counter[str](versus.change for _, versus in pairs)
        tally = ", ".join(f"{counts[word]} {word}" for word in CHANGES if counts[word])
        subject = f"{names[run]} against {names[result.runs[0].id]}"
        told.append(f"{subject}: {tally or 'nothing to compare'}{_chief_change(pairs)}")
    return told


def _chief_change(pairs: Pairs) -> str:
    if regressed := [pair for pair in pairs if pair[1].regression]:
        lead, (row, versus) = "regression", _largest(regressed)
    elif clear := _clear(pairs):
        lead = "the largest change is"
        row, versus = max(clear, key=lambda pair: abs(math.log(pair[1].speedup or 1)))
    elif widened := [pair for pair in pairs if pair[1].between_runs and pair[1].change != "same"]:
        noise = max(versus.between_runs or 0 for _, versus in widened)
        return f"; separate runs cannot show a change of under about {noise:.0%}"
    else:
        return ""
    more = f", and in {len(regressed) - 1} more" if len(regressed) > 1 else ""
    return f"; {lead} in {_of(row.metric, row)} ({row.benchmark}), {change(versus, row.unit)}{more}"


def _of(subject: str, where: Row | BudgetResult) -> str:
    """`latency of sealed at rate=1 kHz`"""
    return _of_arm(subject, where.arm) + _at(where.case_label)


def _of_arm(subject: str, arm: str) -> str:
    return subject if arm == DEFAULT_ARM else f"{subject} of {arm}"


def _at(case_label: str) -> str:
    return f" at {case_label}" if case_label else ""
