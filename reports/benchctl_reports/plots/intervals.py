"""The plots that have a line for each estimate: budgets, changes, values and speed-ups."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from benchctl import BudgetResult, Row
from benchctl_reports.content.cells import Measured
from benchctl_reports.document import Plot
from benchctl_reports.plots import style
from benchctl_reports.plots.limits import allowances_of, limits_of
from benchctl_reports.plots.marks import MOST_LINES, Mark, Panel, plot_of
from benchctl_reports.text import wording

#: Of more verdicts than a page holds, so many of the worst are plotted.
WORST_LINES = 16


def verdicts(measured: Measured, budgets: Sequence[BudgetResult]) -> Plot | None:
    """Budgets on one statistic, all on its overhead or all on its value, against their limits."""
    places = _by_place(budgets)
    if not places:
        return None
    first, share = budgets[0], ""
    if len(places) > MOST_LINES:
        share = f" Shown are the {WORST_LINES} worst of {len(places)}."
        places = _by_place(wording.advisory_last(budgets))[:WORST_LINES]
    marks = [_verdict_mark(measured, own) for own in places]
    rows = measured.by_metric.get(first.metric, measured.rows)
    bars = _with_intervals(marks, rows)
    if "max_overhead" not in first.limit:
        caption = f"{first.metric} ({first.stat}) against its budget{bars}.{share}"
        panel = Panel(f"{first.metric}, {first.stat}", first.unit, marks)
        return plot_of(f"{first.metric} {first.stat} budget", caption, [panel])
    panels = [Panel(f"{first.metric} overhead", first.unit, marks, 0.0)]
    if allowances_of(budgets):
        absolute = [_allowance_mark(*pair) for pair in zip(marks, places, strict=True)]
        panels.append(Panel("absolute overhead", str(first.difference_unit), absolute, 0.0))
    caption = f"Overhead in {first.metric} ({first.stat}) against {measured.arms[0]}{bars}."
    caption += " A drop counts as a positive overhead." if rows[0].better == "higher" else ""
    limit = "budget or of the allowance" if len(panels) > 1 else "budget"
    caption += f" What lies wholly left of the {limit} passes.{share}"
    return plot_of(f"{first.metric} overhead", caption, panels)


def _by_place(budgets: Sequence[BudgetResult]) -> list[list[BudgetResult]]:
    places = defaultdict(list)
    for budget in budgets:
        if budget.value is not None:
            places[budget.case_label, budget.arm].append(budget)
    return list(places.values())


def _verdict_mark(measured: Measured, budgets: list[BudgetResult]) -> Mark:
    budget = wording.deciding(budgets) or budgets[0]
    name, look = _who(measured, budget)
    limits = limits_of(budgets)
    return Mark(name, look, budget.value, budget.interval, limits, verdict=_verdict(budgets))


def _allowance_mark(mark: Mark, budgets: list[BudgetResult]) -> Mark:
    budget = wording.deciding(budgets) or budgets[0]
    return replace(
        mark,
        value=budget.difference,
        interval=budget.difference_interval,
        limits=allowances_of(budgets),
    )


def _verdict(budgets: Sequence[BudgetResult]) -> str:
    deciding = wording.deciding(budgets)
    return deciding.verdict if deciding else ""


def _with_intervals(marks: Sequence[Mark], rows: Sequence[Row]) -> str:
    if any(mark.interval and mark.interval[0] != mark.interval[1] for mark in marks):
        return f", with {wording.level(rows[0])} intervals over {wording.repeats(rows)}"
    return ""


def changes(measured: Measured, metric: str) -> Plot | None:
    """Without a budget. Changes of several times are better seen in the values themselves."""
    rows = measured.by_metric[metric]
    marks = [
        Mark(*_who(measured, row), row.versus.relative, row.versus.relative_interval)
        for row in rows
        if row.versus and row.versus.relative is not None
    ]
    if not any(m.value for m in marks) or not all(-0.7 < (m.value or 0) < 2 for m in marks):
        return None
    caption = (
        f"Change in {metric} against {measured.arms[0]}{_with_intervals(marks, rows)}; "
        f"{rows[0].better} is better."
    )
    return plot_of(f"{metric} change", caption, [Panel(f"change in {metric}", "ratio", marks, 0.0)])


def values(measured: Measured, metric: str, budgets: Sequence[BudgetResult]) -> Plot | None:
    """`budgets` are those on these very values."""
    rows = [row for row in measured.by_metric[metric] if row.value is not None]
    marks = []
    for row in rows:
        own = [b for b in budgets if (b.case_label, b.arm) == (row.case_label, row.arm)]
        repeats = [] if row.exact else [value for value in row.repeats if value is not None]
        mark = Mark(*_who(measured, row), row.value, row.interval, limits_of(own), repeats)
        marks.append(replace(mark, verdict=_verdict(own)))
    caption = f"{metric} ({wording.kind(rows[0])}); {rows[0].better} is better."
    caption += style.bars(rows)
    caption += "" if all(row.exact for row in rows) else " Faint marks are the repeats."
    return plot_of(f"{metric} values", caption, [Panel(metric, rows[0].unit, marks)])


def speedups(measured: Measured, names: dict[str, str], first: str) -> list[Plot]:
    rows = measured.by_metric[measured.main[0]] if measured.main else []
    runs = list(dict.fromkeys(row.run for row in rows if row.versus))
    marks = [
        Mark(
            wording.place(_who(measured, row)[0], names[str(row.run)] if len(runs) > 1 else None),
            runs.index(row.run),
            row.versus.speedup,
            row.versus.speedup_interval,
        )
        for row in rows
        if row.versus and row.versus.speedup is not None
    ]
    if len(marks) < 2:
        return []
    subject = names[str(runs[0])] if len(runs) == 1 else "each run"
    caption = (
        f"{measured.info.name}: how many times better {subject} is than {first} in "
        f"{rows[0].metric}, with 95% intervals."
    )
    plot = plot_of(f"{measured.info.name} speed-up", caption, [Panel("speed-up", "×", marks, 1.0)])
    return [plot] if plot else []


def _who(measured: Measured, row: Row | BudgetResult) -> tuple[str, int]:
    name = wording.place(measured.case_name(row.case_label), row.arm)
    return name, measured.arms.index(row.arm)
