"""An interval after each repeat: a budget's against its limit, or else the change or the value."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from rich.text import Text

from benchctl_reports.document import Cell
from benchctl_reports.text import numbers, wording
from benchctl_reports.text.wording import counted, place
from benchctl_tui.measuring import Look
from benchctl_tui.text import badge, lines, muted, plain
from benchctl_tui.widgets.charts import Bar, Draw, colour_of, intervals

#: An arm's name leaves it room.
LONGEST_VERDICT = len("so far ? inconclusive")


class Reading(NamedTuple):
    """What one look shows of one arm."""

    repeats: int
    bar: Bar
    unit: str
    #: What the arm's latest reading amounts to.
    summary: Text
    limit: float | None = None
    is_change: bool = False


def narrowing(
    looks: Sequence[Look], metric: str, arms: Mapping[str, str], final: bool
) -> tuple[str, Draw]:
    """A title, and how to draw it. `arms` holds what people call each."""
    saved = {b.arm for look in looks[-1:] for b in look.budgets if b.by_allowance}
    by_arm = {
        arm: [
            reading
            for look in looks
            if (reading := _read(look, metric, arm, colour_of(at), arm in saved, arms))
        ]
        for at, arm in enumerate(arms)
    }
    by_arm = {arm: readings for arm, readings in by_arm.items() if readings}
    changes = {arm: readings for arm, readings in by_arm.items() if readings[-1].is_change}
    judged = {arm: readings for arm, readings in by_arm.items() if readings[-1].limit is not None}
    chosen = judged or changes or by_arm
    subject = "Overhead" if chosen and chosen.keys() <= changes.keys() else "Interval"

    def draw(width: int, height: int) -> Text:
        if not chosen:
            return muted("Waiting for a whole repeat.")
        shown = list(chosen.items())[-max(1, height // 3) :]
        each = height // len(shown) - 2
        return lines(
            _block(arms[arm], readings, width, max(1, each), final) for arm, readings in shown
        )

    return f"{subject} by repeat: {metric}", draw


def _block(arm: str, readings: list[Reading], width: int, most: int, final: bool) -> Text:
    last = readings[-1]
    bars = [
        replace(reading.bar, label=str(reading.repeats)) if width < 60 else reading.bar
        for reading in readings
        if reading.unit == last.unit
    ][-most:]
    summary = muted("so far " if last.summary and not final else "") + last.summary
    name = plain(place(arm), f"bold {last.bar.colour}")
    name.truncate(max(width - summary.cell_len, width - LONGEST_VERDICT) - 2, overflow="ellipsis")
    title = Text("  ").join(filter(None, (name, summary)))
    title.truncate(width, overflow="ellipsis")
    # The first intervals are many times wider than the last, and would leave it a mere dot.
    latest = bars[-max(1, len(bars) - 2) :]
    chart = intervals(
        bars, last.unit, width, limit=last.limit, zero=last.is_change, scale_by=latest
    )
    return lines([title, chart])


def _read(
    look: Look, metric: str, arm: str, colour: str, by_allowance: bool, names: Mapping[str, str]
) -> Reading | None:
    row = next((row for row in look.rows if (row.metric, row.arm) == (metric, arm)), None)
    budgets = [b for b in look.budgets if (b.metric, b.arm) == (metric, arm)]
    budget = min(budgets, key=lambda b: (b.advisory, "max_overhead" not in b.limit), default=None)
    unit: str
    parts = numbers.estimate_parts
    limit, is_change, summary = None, False, Text()
    if budget:
        value, interval, unit = budget.value, budget.interval, budget.unit
        limits = (budget.limit.get(name) for name in ("max_overhead", "max", "min"))
        limit = next((known for known in limits if known is not None), None)
        is_change = "max_overhead" in budget.limit
        summary = badge(budget.verdict, wording.verdict(budget))
        if by_allowance and "allowance" in budget.limit:
            value, interval = budget.difference, budget.difference_interval
            unit, limit = budget.difference_unit or unit, budget.limit["allowance"]
    elif row and (versus := row.versus):
        value, interval, unit = versus.relative, versus.relative_interval, "ratio"
        if value is None:
            value, interval, unit = versus.difference, versus.difference_interval, row.unit
            parts = numbers.difference_parts
        baseline = names.get(versus.baseline, versus.baseline)
        is_change, summary = True, badge(versus.change, f"{versus.change} vs {baseline}")
    elif row:
        value, interval, unit = row.value, row.interval, row.unit
    else:
        return None
    caption = Cell(*parts(value, interval, unit, signed=is_change))
    bar = Bar(counted(look.repeats, "repeat"), value, interval, caption, colour)
    return Reading(look.repeats, bar, unit, summary, limit, is_change)
