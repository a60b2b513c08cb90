"""A metric along a swept number, such as throughput by workers."""

from __future__ import annotations

import math
from functools import partial
from typing import TYPE_CHECKING

from benchctl import Row
from benchctl_reports.content.cells import Measured
from benchctl_reports.document import Plot
from benchctl_reports.plots import style

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

#: By panel, then by curve.
Curves = dict[str, dict[str, list[Row]]]


def curves(measured: Measured, metric: str) -> Plot | None:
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
    caption = f"{metric} ({rows[0].stat}) by {along}; {rows[0].better} is better."
    caption += style.bars(rows)
    return Plot(f"{metric} by {along}", caption, partial(_draw, measured, along, found))


def _draw(measured: Measured, along: str, found: Curves, figure: Figure) -> None:
    rows = [row for panel in found.values() for curve in panel.values() for row in curve]
    used = list(dict.fromkeys(name for panel in found.values() for name in panel))
    names = measured.arms if len(measured.arms) > 1 else used
    values = [row.value or 0 for row in rows]
    size, title = style.scale(values, rows[0].unit, rows[0].metric)
    wide = style.is_wide(values)
    ticks = {row.case[along]: row.case_texts[along] for row in rows}
    every = style.panels(figure, list(found), sharex=True, sharey=True)
    for axes, panel in zip(every, found.values(), strict=True):
        axes.set_xscale("log" if style.is_wide(ticks, 7) else "linear")
        axes.set_yscale("log" if wide else "linear")
        for name, curve in panel.items():
            _draw_curve(axes, curve, along, size, names.index(name), len(names))
        _lay_ticks(axes, ticks, len(every))
    if wide:
        style.plain_log_ticks(every[0].yaxis)
        title += ", log scale"
    elif min(values) >= 0 and rows[0].stat != "proportion":
        every[0].set_ylim(0, every[0].get_ylim()[1] * 1.03)
    style.name_axes(figure, every, style.label(along), title)
    looks = {n: style.line(at) | style.point(at) for at, n in enumerate(names) if n and n in used}
    style.legend(figure, looks)


def _lay_ticks(axes: Axes, ticks: dict[float, str], panels: int) -> None:
    most = 12 if panels == 1 else 6
    shown = sorted(ticks)[:: math.ceil(len(ticks) / most)]
    crowded = sum(len(ticks[x]) + 2 for x in shown) > 84 / min(panels, 3)
    axes.set_xticks(shown, [style.label(ticks[x]) for x in shown], rotation=40 if crowded else 0)
    axes.set_xticks([], minor=True)


def _draw_curve(axes: Axes, curve: list[Row], along: str, size: float, look: int, of: int) -> None:
    from matplotlib.transforms import ScaledTranslation

    xs, ys = [row.case[along] for row in curve], [(row.value or 0) / size for row in curve]
    drawn = axes.plot(xs, ys, **style.line(look) | style.point(look))
    for x, row in zip(xs, curve, strict=True):
        ends = style.bar_ends(row.value or 0, row.interval, size, axes.get_yscale())
        drawn += axes.plot([x, x], ends, color=style.colour(look), marker="_", linewidth=1)
    # A few points apart, so that one curve's bars do not hide another's.
    shift = 3.0 * (look - (of - 1) / 2) / max(1, of / 4)
    aside = axes.transData + ScaledTranslation(shift / 72, 0, axes.figure.dpi_scale_trans)
    for line in drawn:
        line.set_transform(aside)
