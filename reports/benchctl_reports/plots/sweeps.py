"""A metric along a swept number, such as throughput by workers."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from benchctl import BudgetResult, Row
from benchctl_reports.content.cells import Measured
from benchctl_reports.document import Plot
from benchctl_reports.plots import style
from benchctl_reports.plots.limits import Limit, legend_entries, limits_of
from benchctl_reports.plots.window import AxisWindow, scale_of_values
from benchctl_reports.text import wording

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

#: By panel, then by curve.
Curves = dict[str, dict[str, list[Row]]]


def curves(measured: Measured, metric: str, budgets: Sequence[BudgetResult]) -> Plot | None:
    """`budgets` are those on these very values."""
    rows = [row for row in measured.by_metric[metric] if row.value is not None]
    numeric = [
        name
        for name in measured.swept
        if all(type(row.case.get(name)) in (int, float) for row in rows)
        and len({row.case[name] for row in rows}) > 1
    ]
    if not numeric:
        return None
    along = max(numeric, key=lambda name: len(measured.values_of(name)))
    others = [name for name in measured.swept if name != along]
    found: Curves = {}
    for row in sorted(rows, key=lambda row: row.case[along]):
        panel, curve = measured.case_name(row.case_label, others), row.arm
        if len(measured.arms) == 1:  # the curves are free to show another parameter
            panel = measured.case_name(row.case_label, others[1:])
            curve = measured.case_name(row.case_label, others[:1])
        found.setdefault(panel, {}).setdefault(curve, []).append(row)
    if len(found) > style.MOST_PANELS:
        return None
    window = _window(rows, limits_of(budgets))
    caption = f"{metric} ({wording.kind(rows[0])}) by {along}; {rows[0].better} is better."
    caption += style.bars(rows) + window.note(row.interval for row in rows)
    draw = partial(_draw, measured, along, found, window, budgets)
    return Plot(f"{metric} by {along}", caption, draw)


def _window(rows: list[Row], limits: list[Limit]) -> AxisWindow:
    values, rules = [row.value or 0 for row in rows], [limit.value for limit in limits]
    scale = scale_of_values([*values, *rules], 20)
    if scale.name == "linear" and min(values) >= 0 and rows[0].stat != "proportion":
        rules.append(0.0)
    return AxisWindow.around(scale, [(row.value or 0, row.interval) for row in rows], rules)


def _draw(
    measured: Measured,
    along: str,
    found: Curves,
    window: AxisWindow,
    budgets: Sequence[BudgetResult],
    figure: Figure,
) -> None:
    rows = [row for panel in found.values() for curve in panel.values() for row in curve]
    used = list(dict.fromkeys(name for panel in found.values() for name in panel))
    names = measured.arms if len(measured.arms) > 1 else used
    size, title = style.scale([row.value for row in rows], rows[0].unit, rows[0].metric)
    ticks = {row.case[along]: row.case_texts[along] for row in rows}
    every = style.panels(figure, list(found), sharex=True, sharey=True)
    for axes, panel in zip(every, found.values(), strict=True):
        axes.set_xscale("log" if style.is_wide(ticks, 7) else "linear")
        window.lay(axes, "y", size)
        for name, curve in panel.items():
            _draw_curve(axes, window, curve, along, size, names.index(name), len(names))
        _draw_limits(axes, [row for curve in panel.values() for row in curve], budgets, along, size)
        _lay_ticks(axes, ticks, len(every))
    style.name_axes(figure, every, style.label(along), title + window.scale.remark)
    looks = {n: style.line(at) | style.point(at) for at, n in enumerate(names) if n and n in used}
    style.legend(figure, looks | legend_entries(limits_of(budgets)))


def _draw_limits(
    axes: Axes, rows: list[Row], budgets: Sequence[BudgetResult], along: str, size: float
) -> None:
    """One line for a limit that holds all along, and otherwise a dash where it does."""
    places = {(row.case_label, row.arm): row.case[along] for row in rows}
    spots: dict[Limit, set[float]] = {}
    for budget in budgets:
        if (budget.case_label, budget.arm) in places:
            for limit in limits_of([budget]):
                spots.setdefault(limit, set()).add(places[budget.case_label, budget.arm])
    for limit, xs in spots.items():
        if xs == set(places.values()):
            axes.axhline(limit.value / size, **limit.look)
        else:
            levels = [limit.value / size] * len(xs)
            axes.plot(sorted(xs), levels, "_", color=limit.look["color"], markersize=22)


def _lay_ticks(axes: Axes, ticks: dict[float, str], panels: int) -> None:
    most = 12 if panels == 1 else 6
    shown = sorted(ticks)[:: math.ceil(len(ticks) / most)]
    crowded = sum(len(ticks[x]) + 2 for x in shown) > 84 / min(panels, 3)
    axes.set_xticks(shown, [style.label(ticks[x]) for x in shown], rotation=40 if crowded else 0)
    axes.set_xticks([], minor=True)


def _draw_curve(
    axes: Axes, window: AxisWindow, curve: list[Row], along: str, size: float, look: int, of: int
) -> None:
    from matplotlib.transforms import ScaledTranslation

    xs, ys = [row.case[along] for row in curve], [(row.value or 0) / size for row in curve]
    drawn = axes.plot(xs, ys, **style.line(look) | style.point(look))
    bar = {"color": style.colour(look), "linewidth": 1}
    for x, row in zip(xs, curve, strict=True):
        drawn += window.draw_interval(axes, "y", x, row.interval, size, **bar)
    # A few points apart, so that one curve's bars do not hide another's.
    shift = 3.0 * (look - (of - 1) / 2) / max(1, of / 4)
    aside = axes.transData + ScaledTranslation(shift / 72, 0, axes.figure.dpi_scale_trans)
    for line in drawn:
        line.set_transform(aside)
