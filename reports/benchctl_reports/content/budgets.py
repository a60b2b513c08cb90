"""Budgets against results."""

from collections.abc import Sequence

from benchctl import BudgetResult
from benchctl_reports.content import cells
from benchctl_reports.content.cells import Measured
from benchctl_reports.document import Cell, Grid
from benchctl_reports.text import wording

#: Past this many verdicts, a table shows the deciding ones and counts the others.
MOST_LISTED = 12
#: The meaning of `inconclusive`, which a table need not repeat in every row.
PLAIN_REASON = "the interval spans the limit"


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
    note = "A positive overhead is a change for the worse, even where that is a drop."
    budgets = [budget for measured in benchmarks for budget in measured.budgets]
    assumed = dict.fromkeys(
        f"{cells.RESERVED} A{b.reason[1:]}." for b in budgets if b.reason and _assumes(b)
    )
    note = " ".join([*assumed, *[note] * turned])
    optional = [] if any("allowance" in budget.limit for budget in budgets) else ["absolute"]
    grid = Grid("", columns, lines, note, 3, optional)
    return (grid if len(benchmarks) > 1 else grid.select(range(1, 6))).without_empty_columns()


def _line(measured: Measured, budget: BudgetResult) -> list[Cell]:
    arm = budget.arm if len(measured.arms) > 1 else None
    where = wording.place(measured.case_name(budget.case_label), arm)
    signed, mark = "max_overhead" in budget.limit, cells.RESERVED if _assumes(budget) else ""
    value = cells.estimate(budget.value, budget.interval, budget.unit, signed=signed, word=mark)
    absolute = Cell()
    if budget.difference_unit and (budget.difference_unit != budget.unit or budget.by_allowance):
        figures = budget.difference, budget.difference_interval, budget.difference_unit
        absolute = cells.estimate(*figures, signed=True)
    notes = ["by the allowance only"] if budget.by_allowance else []
    if budget.reason and budget.reason != PLAIN_REASON and not mark:
        notes.append(budget.reason)
    verdict = Cell(", ".join([budget.verdict, *notes]), tone=budget.verdict)
    return [Cell(measured.info.name), Cell(title(budget)), Cell(where), value, absolute, verdict]


def _assumes(budget: BudgetResult) -> bool:
    return (budget.reason or "").startswith("assuming ")


def _rest(measured: Measured, rest: list[BudgetResult]) -> list[Cell]:
    worst = rest[0].verdict
    told = worst if rest[-1].verdict == worst else wording.tally(rest)
    if saved := sum(budget.by_allowance for budget in rest):
        told += f", {saved} by the allowance only"
    keys = measured.info.name, title(rest[0]), f"the other {len(rest)}"
    return [*map(Cell, keys), Cell(), Cell(), Cell(told, tone=worst)]
