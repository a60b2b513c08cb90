"""Estimates with their intervals, a line each: overheads, values and speed-ups."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

from benchctl import BudgetResult, Interval, Row
from benchctl_reports.content.cells import Measured
from benchctl_reports.document import Plot
from benchctl_reports.plots import style
from benchctl_reports.text import wording

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOST_LINES = 48
LIMIT_LOOKS: dict[str, dict[str, Any]] = {
    "budget": {"color": "#000000", "linestyle": "--", "linewidth": 1.2},
    "allowance": {"color": "#000000", "linestyle": "-.", "linewidth": 1.2},
    "warn": {"color": style.INK, "linestyle": ":", "linewidth": 1.2},
}


@dataclass(frozen=True)
class Mark:
    """An estimate with its interval: one line of a panel."""

    name: str
    #: Picks the colour and the marker.
    look: int
    value: float | None
    interval: Interval | None
    #: By a key of LIMIT_LOOKS.
    limits: dict[str, float] = field(default_factory=dict)
    repeats: Sequence[float | None] = ()


@dataclass(frozen=True)
class Panel:
    """Marks on one axis."""

    name: str
    unit: str
    marks: Sequence[Mark]
    #: Where no change lies, if the panel shows changes.
    neutral: float | None = None


def overheads(measured: Measured) -> Iterator[Plot]:
    groups: dict[tuple[str, str, str], list[BudgetResult]] = {}
    for budget in measured.budgets:
        if "max_overhead" in budget.limit and budget.value is not None:
            groups.setdefault((budget.metric, budget.stat, budget.unit), []).append(budget)
    for (metric, stat, unit), group in groups.items():
        marks = [_overhead_mark(measured, budget) for budget in group]
        panels = [Panel(f"{metric} overhead", unit, marks, 0.0)]
        if any("allowance" in budget.limit for budget in group):
            absolute = [_allowance_mark(measured, budget) for budget in group]
            panels.append(Panel("absolute overhead", str(group[0].difference_unit), absolute, 0.0))
        caption = (
            f"Overhead in {metric} ({stat}) against {measured.arms[0]}"
            f"{_with_intervals(marks, measured.rows[0])}. What lies wholly left of the "
            f"{'budget or of the allowance' if len(panels) > 1 else 'budget'} passes."
        )
        yield from _plots(f"{metric} overhead", caption, panels)
    metric = measured.main[0]
    if all(judged != metric for judged, _, _ in groups):
        yield from _changes(measured, metric)


def _overhead_mark(measured: Measured, budget: BudgetResult) -> Mark:
    limits = {"budget": budget.limit["max_overhead"]}
    limits |= {"warn": budget.limit["warn"]} if "warn" in budget.limit else {}
    return Mark(*_who(measured, budget), budget.value, budget.interval, limits)


def _with_intervals(marks: list[Mark], row: Row) -> str:
    shown = any(mark.interval and mark.interval[0] != mark.interval[1] for mark in marks)
    return f", with {wording.level(row)} intervals" if shown else ""


def _allowance_mark(measured: Measured, budget: BudgetResult) -> Mark:
    limits = {"allowance": budget.limit["allowance"]} if "allowance" in budget.limit else {}
    return Mark(*_who(measured, budget), budget.difference, budget.difference_interval, limits)


def _changes(measured: Measured, metric: str) -> Iterator[Plot]:
    """Without a budget. Changes of several times are better seen in the values themselves."""
    rows = measured.by_metric[metric]
    marks = [
        Mark(*_who(measured, row), row.versus.relative, row.versus.relative_interval)
        for row in rows
        if row.versus and row.versus.relative is not None
    ]
    if any(mark.value for mark in marks) and all(-0.7 < (mark.value or 0) < 2 for mark in marks):
        caption = (
            f"Change in {metric} against {measured.arms[0]}{_with_intervals(marks, rows[0])}; "
            f"{rows[0].better} is better."
        )
        panel = Panel(f"change in {metric}", "ratio", marks, 0.0)
        yield from _plots(f"{metric} change", caption, [panel])


def values(measured: Measured, metric: str) -> Plot | None:
    rows = [row for row in measured.by_metric[metric] if row.value is not None]
    limits = {
        (budget.case_label, budget.arm): {"budget": budget.limit[side]}
        for budget in measured.budgets
        for side in ("min", "max")
        if (budget.metric, budget.stat) == (metric, rows[0].stat) and side in budget.limit
    }
    marks = [
        Mark(
            *_who(measured, row),
            row.value,
            row.interval,
            limits.get((row.case_label, row.arm), {}),
            () if row.exact else row.repeats,
        )
        for row in rows
    ]
    caption = f"{metric} ({rows[0].stat}); {rows[0].better} is better."
    caption += style.bars(rows)
    caption += "" if all(row.exact for row in rows) else " Faint ticks are the repeats."
    panel = Panel(metric, rows[0].unit, marks)
    return next(_plots(f"{metric} values", caption, [panel]), None)


def speedups(measured: Measured, names: dict[str, str], first: str) -> Iterator[Plot]:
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
    if len(marks) > 1:
        subject = names[str(runs[0])] if len(runs) == 1 else "each run"
        caption = (
            f"{measured.info.name}: how many times better {subject} is than {first} in "
            f"{rows[0].metric}, with 95% intervals."
        )
        panel = Panel("speed-up", "×", marks, 1.0)
        yield from _plots(f"{measured.info.name} speed-up", caption, [panel])


def _who(measured: Measured, row: Row | BudgetResult) -> tuple[str, int]:
    name = wording.place(measured.case_name(row.case_label), row.arm)
    return name, measured.arms.index(row.arm)


def _plots(name: str, caption: str, panels: list[Panel]) -> Iterator[Plot]:
    """None where there are more lines than a page holds; the tables have them."""
    if 0 < len(panels[0].marks) <= MOST_LINES:
        yield Plot(name, caption, partial(_draw, panels))


def _draw(panels: list[Panel], figure: Figure) -> None:
    names = [style.label(mark.name) for mark in panels[0].marks]
    pitch = 0.28 if len(names) < 10 else 0.19
    if any("\n" in name for name in names):
        pitch = 0.34
    figure.set_size_inches(style.WIDTH, 0.75 + pitch * len(names))
    every = figure.subplots(1, len(panels), sharey=True, squeeze=False)[0]
    for axes, panel in zip(every, panels, strict=True):
        _draw_panel(axes, panel)
    every[0].set_yticks(range(len(names)), names)
    every[0].set_ylim(len(names) - 0.5, -0.5)
    drawn = {kind for panel in panels for mark in panel.marks for kind in mark.limits}
    style.legend(figure, {kind: look for kind, look in LIMIT_LOOKS.items() if kind in drawn})


def _draw_panel(axes: Axes, panel: Panel) -> None:
    centres = [mark.value for mark in panel.marks]
    limits = [limit for mark in panel.marks for limit in mark.limits.values()]
    size, title = style.scale(centres, panel.unit, panel.name)
    logarithmic = panel.neutral != 0 and style.is_wide([*centres, *limits], 12)
    if logarithmic:
        axes.set_xscale("log")
    for at, mark in enumerate(panel.marks):
        _draw_mark(axes, mark, at, size)
    _draw_limits(axes, panel.marks, size)
    if panel.neutral is not None:
        axes.axvline(panel.neutral, color=style.INK, linewidth=0.8)
    elif not logarithmic and all((centre or 0) >= 0 for centre in centres):
        axes.set_xlim(left=0)
    if logarithmic:
        style.plain_log_ticks(axes.xaxis)
        title += ", log scale"
    axes.set_xlabel(title)
    axes.grid(axis="y", visible=False)
    axes.tick_params(axis="y", length=0)


def _draw_mark(axes: Axes, mark: Mark, at: int, size: float) -> None:
    if mark.value is None:
        return
    colour = style.colour(mark.look)
    repeats = [value / size for value in mark.repeats if value is not None]
    axes.plot(repeats, [at] * len(repeats), "|", color=colour, alpha=0.35, markersize=9)
    ends = style.bar_ends(mark.value, mark.interval, size, axes.get_xscale())
    axes.plot(ends, [at, at], color=colour, linewidth=1.6)
    axes.plot(mark.value / size, at, **style.point(mark.look))
    if mark.interval and mark.interval[1] is None:
        axes.annotate("or more", (mark.value / size, at), (6, -3), textcoords="offset points")


def _draw_limits(axes: Axes, marks: Sequence[Mark], size: float) -> None:
    """One line for a limit that all marks share, and otherwise a piece for each."""
    for kind, look in LIMIT_LOOKS.items():
        own = {at: mark.limits[kind] / size for at, mark in enumerate(marks) if kind in mark.limits}
        if len(own) == len(marks) and len(set(own.values())) == 1:
            axes.axvline(own[0], **look)
        else:
            for at, limit in own.items():
                axes.plot([limit, limit], [at - 0.5, at + 0.5], **look)
