"""Budgets against results."""

from collections.abc import Sequence
from dataclasses import replace

from benchctl import BudgetResult
from benchctl_reports.content import cells, tables
from benchctl_reports.content.cells import Measured
from benchctl_reports.document import Cell, Grid
from benchctl_reports.text import wording

#: Past this many verdicts, a table shows the deciding ones and counts the others.
MOST_LISTED = 12
#: Of a budget with many verdicts, so many that do not pass are listed.
MOST_DOUBTS = 6
NONE_SET = "No budget was set, so nothing here passes or fails."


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


def deciding_verdicts(benchmarks: Sequence[Measured]) -> Grid:
    """Of each budget, the verdicts that are not `pass`, or else its worst case."""
    if sum(len(measured.budgets) for measured in benchmarks) <= MOST_LISTED:
        return every_verdict(benchmarks)
    lines = []
    for measured in benchmarks:
        for group in _groups(measured):
            ranked = wording.worst_first(group)
            listed = [b for b in ranked if b.verdict != "pass"][:MOST_DOUBTS] or ranked[:1]
            listed = group if len(group) <= len(listed) + 1 else listed
            lines += [_line(measured, budget) for budget in listed]
            if rest := [budget for budget in ranked if budget not in listed]:
                lines.append(_rest(measured, rest))
    return _grid(lines, benchmarks)


def worst_of_each(benchmarks: Sequence[Measured], most: int) -> Grid:
    """A line for each budget, with its worst check. Of too many, the worst budgets."""
    groups = [(m, wording.worst_first(group)) for m in benchmarks for group in _groups(m)]
    ranked = wording.advisory_last(group[0] for _, group in groups)
    lines = []
    for measured, group in (entry for entry in groups if entry[1][0] in ranked[:most]):
        *start, verdict = _line(measured, group[0])
        lines.append([*start, verdict, Cell(wording.tally(group) if len(group) > 1 else "")])
    grid = _grid(lines, benchmarks, ["all checks"])
    grid = grid.select([at for at, name in enumerate(grid.columns) if name not in grid.optional])
    rest = f"Not shown: {wording.tally(ranked[most:])}." if ranked[most:] else ""
    caption = "Each budget, by its worst check"
    grid = replace(grid, caption=caption, note=" ".join(filter(None, (rest, grid.note))))
    return tables.with_legend(grid, [row for measured, _ in groups for row in measured.rows])


def how_judged(budgets: Sequence[BudgetResult]) -> str:
    limits = {kind for budget in budgets for kind in budget.limit}
    text = (
        "A budget passes if the whole interval is within its limit, fails if the whole interval "
        "is beyond it, and is otherwise inconclusive. Verdicts are not corrected for their number."
    )
    if "max_overhead" in limits:
        text += " A positive overhead is a change for the worse."
    if "allowance" in limits:
        text += " An allowance, after ‘or’, forgives an overhead that is small in absolute terms."
    if any(
        b.unit == "ratio" and (b.limit.get("min") == 1 or b.limit.get("max") == 0) for b in budgets
    ):
        text += " A limit of all or none is judged by the count."
    if "warn" in limits:
        text += " A pass that is not wholly within the nearer limit is a warn."
    if any(budget.advisory for budget in budgets):
        text += " An advisory budget does not count towards the verdict."
    return text


def _groups(measured: Measured) -> list[list[BudgetResult]]:
    groups: dict[str, list[BudgetResult]] = {}
    for budget in measured.budgets:
        groups.setdefault(title(budget), []).append(budget)
    return list(groups.values())


def _grid(
    lines: list[list[Cell]], benchmarks: Sequence[Measured], more: Sequence[str] = ()
) -> Grid:
    columns = ["benchmark", "budget", "where", "measured", "absolute", "verdict", *more]
    turned = any(
        "max_overhead" in budget.limit and row.better == "higher"
        for measured in benchmarks
        for budget in measured.budgets
        for row in measured.by_metric.get(budget.metric, [])[:1]
    )
    budgets = [budget for measured in benchmarks for budget in measured.budgets]
    assumptions = dict.fromkeys(budget.assumption for budget in budgets if budget.assumption)
    notes = [f"{cells.RESERVED} Assuming {assumption}." for assumption in assumptions]
    shown = {(r.benchmark, r.metric, r.stat) for measured in benchmarks for r in measured.rows}
    others = (b.stat for b in budgets if (b.benchmark, b.metric, b.stat) not in shown)
    if stats := dict.fromkeys(stat for stat in others if stat[1:].isdigit()):
        notes.append(
            f"A {' or '.join(stats)} here is each repeat's own, averaged over the repeats."
        )
    if turned:
        notes.append("A positive overhead is a change for the worse, even where that is a drop.")
    optional = [] if any("allowance" in budget.limit for budget in budgets) else ["absolute"]
    grid = Grid("", columns, lines, " ".join(notes), 3, optional)
    return (
        grid if len(benchmarks) > 1 else grid.select(range(1, len(columns)))
    ).without_empty_columns()


def _line(measured: Measured, budget: BudgetResult) -> list[Cell]:
    arm = budget.arm if len(measured.arms) > 1 else None
    where = wording.place(measured.case_name(budget.case_label), arm)
    signed, mark = "max_overhead" in budget.limit, cells.RESERVED if budget.assumption else ""
    value = cells.estimate(
        budget.value, budget.interval, budget.unit, signed=signed, word=mark, of=budget
    )
    absolute = Cell()
    if budget.difference_unit and (budget.difference_unit != budget.unit or budget.by_allowance):
        figures = budget.difference, budget.difference_interval, budget.difference_unit
        absolute = cells.estimate(*figures, signed=True, of=budget)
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
        told += f" ({saved} of them by the allowance only)"
    keys = measured.info.name, title(rest[0]), f"the other {len(rest)}"
    return [*map(Cell, keys), Cell(), Cell(), Cell(told, tone=worst)]
