"""Budgets against results."""

from collections.abc import Sequence

from benchctl import BudgetResult
from benchctl_reports.content import cells
from benchctl_reports.content.cells import Measured
from benchctl_reports.document import Cell, Grid
from benchctl_reports.text import wording

#: Past this many verdicts, a table shows the deciding ones and counts the others.
MOST_LISTED = 12


def title(budget: BudgetResult) -> str:
    """`latency (median) overhead ≤ 5% or 100 µs`"""
    text = f"{budget.metric} ({budget.stat}) {wording.limit(budget)}".strip()
    return f"{text}, advisory" if budget.advisory else text


def every_verdict(benchmarks: Sequence[Measured]) -> Grid:
    lines = [
        _line(measured, budget)
        for measured in benchmarks
        for group in _groups(measured)
        for budget in group
    ]
    return _grid(lines, benchmarks)


def deciding_verdicts(benchmarks: Sequence[Measured], most_each: int) -> Grid:
    """Of each budget, the verdicts that are not `pass`, or else its worst case."""
    if sum(len(measured.budgets) for measured in benchmarks) <= MOST_LISTED:
        return every_verdict(benchmarks)
    lines = []
    for measured in benchmarks:
        for group in _groups(measured):
            ranked = wording.worst_first(group)
            listed = [b for b in ranked if b.verdict != "pass"][:most_each] or ranked[:1]
            listed = group if len(group) <= len(listed) + 1 else listed
            lines += [_line(measured, budget) for budget in listed]
            if rest := [budget for budget in ranked if budget not in listed]:
                lines.append(_rest(measured, rest))
    return _grid(lines, benchmarks)


def _groups(measured: Measured) -> list[list[BudgetResult]]:
    groups: dict[str, list[BudgetResult]] = {}
    for budget in measured.budgets:
        groups.setdefault(title(budget), []).append(budget)
    return list(groups.values())


def _grid(lines: list[list[Cell]], benchmarks: Sequence[Measured]) -> Grid:
    columns = ["benchmark", "budget", "where", "measured", "absolute", "verdict"]
    turned = any(
        "max_overhead" in budget.limit and row.better == "higher"
        for measured in benchmarks
        for budget in measured.budgets
        for row in measured.by_metric.get(budget.metric, [])[:1]
    )
    budgets = [budget for measured in benchmarks for budget in measured.budgets]
    assumptions = dict.fromkeys(budget.assumption for budget in budgets if budget.assumption)
    notes = [f"{cells.RESERVED} Assuming {assumption}." for assumption in assumptions]
    if turned:
        notes.append("A positive overhead is a change for the worse, even where that is a drop.")
    optional = [] if any("allowance" in budget.limit for budget in budgets) else ["absolute"]
    grid = Grid("", columns, lines, " ".join(notes), 3, optional)
    return (grid if len(benchmarks) > 1 else grid.select(range(1, 6))).without_empty_columns()


def _line(measured: Measured, budget: BudgetResult) -> list[Cell]:
    arm = budget.arm if len(measured.arms) > 1 else None
    where = wording.place(measured.case_name(budget.case_label), arm)
    signed, mark = "max_overhead" in budget.limit, cells.RESERVED if budget.assumption else ""
    value = cells.estimate(budget.value, budget.interval, budget.unit, signed=signed, word=mark)
    absolute = Cell()
    if budget.difference_unit and (budget.difference_unit != budget.unit or budget.by_allowance):
        figures = budget.difference, budget.difference_interval, budget.difference_unit
        absolute = cells.estimate(*figures, signed=True)
    notes = ["by the allowance only"] if budget.by_allowance else []
    # That the interval spans the limit is what `inconclusive` means; no row need repeat it.
    if budget.reason and budget.reason_code != "spans-limit" and not budget.assumption:
        notes.append(budget.reason)
    verdict = Cell(", ".join([budget.verdict, *notes]), tone=budget.verdict)
    return [Cell(measured.info.name), Cell(title(budget)), Cell(where), value, absolute, verdict]


def _rest(measured: Measured, rest: list[BudgetResult]) -> list[Cell]:
    worst = rest[0].verdict
    told = worst if rest[-1].verdict == worst else wording.tally(rest)
    if saved := sum(budget.by_allowance for budget in rest):
        told += f", {saved} by the allowance only"
    keys = measured.info.name, title(rest[0]), f"the other {len(rest)}"
    return [*map(Cell, keys), Cell(), Cell(), Cell(told, tone=worst)]
