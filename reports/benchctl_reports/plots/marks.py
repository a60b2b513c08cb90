"""Draws estimates with their intervals, a line each, in one panel or several side by side."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING

from benchctl import Interval
from benchctl_reports.document import Plot
from benchctl_reports.plots import style
from benchctl_reports.plots.limits import Limit, legend_entries
from benchctl_reports.plots.window import ARROWS, AxisWindow, scale_of_changes, scale_of_values

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

#: What a page holds.
MOST_LINES = 48


@dataclass(frozen=True)
class Mark:
    """An estimate with its interval: one line of a panel."""

    name: str
    #: Picks the colour and the marker.
    look: int
    value: float | None
    interval: Interval | None
    limits: Sequence[Limit] = ()
    repeats: Sequence[float] = ()
    #: Written at the end of the line.
    verdict: str = ""


@dataclass(frozen=True)
class Panel:
    """Marks on one axis."""

    name: str
    unit: str
    marks: Sequence[Mark]
    #: Where no change lies, if the panel shows changes.
    neutral: float | None = None

    @cached_property
    def window(self) -> AxisWindow:
        estimates = [(m.value, m.interval) for m in self.marks if m.value is not None]
        values = [value for value, _ in estimates]
        rules = [limit.value for mark in self.marks for limit in mark.limits]
        if self.neutral == 0:
            scale = scale_of_changes(estimates, rules)
        else:
            scale = scale_of_values([*values, *rules], 12)
        if self.neutral is not None:
            rules.append(self.neutral)
        # From zero, a share of 99.9% could not be told from a limit of 99%.
        elif scale.name == "linear" and min(values) >= 0 and not (rules and self.unit == "ratio"):
            rules.append(0.0)
        repeats = [value for mark in self.marks for value in mark.repeats]
        return AxisWindow.around(scale, estimates, rules, repeats)


def plot_of(name: str, caption: str, panels: Sequence[Panel]) -> Plot | None:
    """None where there are more lines than a page holds; the tables have them."""
    panels = [panel for panel in panels if any(mark.value is not None for mark in panel.marks)]
    if not panels or len(panels[0].marks) > MOST_LINES:
        return None
    caption += max(panel.window.note(mark.interval for mark in panel.marks) for panel in panels)
    return Plot(name, caption, partial(_draw, panels))


def _draw(panels: Sequence[Panel], figure: Figure) -> None:
    marks = panels[0].marks
    names = [style.label(mark.name) for mark in marks]
    pitch = 0.28 if len(names) < 10 else 0.19
    if any("\n" in name for name in names):
        pitch = 0.34
    figure.set_size_inches(style.WIDTH, 0.75 + pitch * len(names))
    every = figure.subplots(1, len(panels), sharey=True, squeeze=False)[0]
    for axes, panel in zip(every, panels, strict=True):
        _draw_panel(axes, panel)
    every[0].set_yticks(range(len(names)), names)
    every[0].set_ylim(len(names) - 0.5, -0.5)
    for at, mark in enumerate(marks):
        if mark.verdict:
            every[-1].annotate(
                mark.verdict,
                (1, at),
                (8, 0),
                xycoords=("axes fraction", "data"),
                textcoords="offset points",
                va="center",
                weight="normal" if mark.verdict == "pass" else "bold",
            )
    limits = (limit for panel in panels for mark in panel.marks for limit in mark.limits)
    style.legend(figure, legend_entries(limits))


def _draw_panel(axes: Axes, panel: Panel) -> None:
    size, title = style.scale([mark.value for mark in panel.marks], panel.unit, panel.name)
    panel.window.lay(axes, "x", size)
    for at, mark in enumerate(panel.marks):
        _draw_mark(axes, panel.window, mark, at, size)
    _draw_limits(axes, panel.marks, size)
    if panel.neutral is not None:
        axes.axvline(panel.neutral, color=style.INK, linewidth=0.8)
    axes.set_xlabel(title + panel.window.scale.remark)
    axes.grid(axis="y", visible=False)
    axes.tick_params(axis="y", length=0, pad=6)


def _draw_mark(axes: Axes, window: AxisWindow, mark: Mark, at: int, size: float) -> None:
    if mark.value is None:
        return
    colour = style.colour(mark.look)
    if mark.repeats:
        inside = [value / size for value in mark.repeats if window.low <= value <= window.high]
        axes.plot(inside, [at] * len(inside), "|", color=colour, alpha=0.35, markersize=9)
        outside = window.beyond((min(mark.repeats), max(mark.repeats)))
        for cut, edge, arrow in zip(outside, (window.low, window.high), ARROWS["x"], strict=True):
            if cut:
                axes.plot(edge / size, at, arrow, color=colour, alpha=0.35, ms=5, clip_on=False)
    window.draw_interval(axes, "x", at, mark.interval, size, color=colour, linewidth=1.6)
    axes.plot(mark.value / size, at, **style.point(mark.look))
    for side, cut in enumerate(window.beyond(mark.interval)):
        if cut and mark.interval:
            _name_end(axes, mark.interval[side], side, at, size)


def _name_end(axes: Axes, end: float | None, side: int, at: int, size: float) -> None:
    """Writes beside an arrow where its interval ends."""
    axes.annotate(
        "no bound" if end is None else f"to {float(f'{end / size:.2g}'):,.10g}".replace("-", "−"),
        (side, at),
        (-5 if side else 5, 2),
        xycoords=("axes fraction", "data"),
        textcoords="offset points",
        ha="right" if side else "left",
        fontsize=6.5,
        color=style.INK,
    )


def _draw_limits(axes: Axes, marks: Sequence[Mark], size: float) -> None:
    """One line for a limit that all marks share, and otherwise a piece for each."""
    for limit in dict.fromkeys(limit for mark in marks for limit in mark.limits):
        own = [at for at, mark in enumerate(marks) if limit in mark.limits]
        if len(own) == len(marks):
            axes.axvline(limit.value / size, **limit.look)
        else:
            for at in own:
                axes.plot([limit.value / size] * 2, [at - 0.5, at + 0.5], **limit.look)
