"""A metric along a swept number, such as throughput by workers."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from benchctl import Row
from benchctl_reports.content.cells import Measured
from benchctl_reports.document import Plot
from benchctl_reports.plots import style

if TYPE_CHECKING:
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
    from matplotlib.transforms import offset_copy

    rows = [row for panel in found.values() for curve in panel.values() for row in curve]
    names = list(dict.fromkeys(name for panel in found.values() for name in panel))
    names = measured.arms if len(measured.arms) > 1 else names
    size, title = style.scale([row.value for row in rows], rows[0].unit, rows[0].metric)
    ticks = dict(sorted((r.case[along], measured.cases[r.case_label][along]) for r in rows))
    wide = style.is_wide(row.value for row in rows)
    every = style.panels(figure, list(found), sharex=True, sharey=True)
    for axes, panel in zip(every, found.values(), strict=True):
        axes.set_xscale("log" if style.is_wide(ticks, 7) else "linear")
        axes.set_yscale("log" if wide else "linear")
        for name, curve in panel.items():
            look, xs = names.index(name), [row.case[along] for row in curve]
            ys = [(row.value or 0) / size for row in curve]
            # A few points apart, so that one curve's bars do not hide another's.
            shift = 3.0 * (look - (len(names) - 1) / 2) / max(1, len(names) / 4)
            aside = offset_copy(axes.transData, figure, x=shift, units="points")
            drawn = axes.plot(xs, ys, **style.line(look) | style.point(look))
            for x, y, row in zip(xs, ys, curve, strict=True):
                low, high = (y if e is None else e / size for e in row.interval or (None, None))
                ends = [max(low, y / 10) if wide else low, high]
                drawn += axes.plot([x, x], ends, color=style.colour(look), marker="_", linewidth=1)
            for line in drawn:
                line.set_transform(aside)
        shown = list(ticks)[:: -(-len(ticks) // (12 if len(every) == 1 else 6))]
        crowded = sum(len(ticks[x]) + 2 for x in shown) > 84 / min(len(every), 3)
        labels = [style.label(ticks[x]) for x in shown]
        axes.set_xticks(shown, labels, rotation=40 if crowded else 0)
        axes.set_xticks([], minor=True)
    if wide:
        style.plain_log_ticks(every[0].yaxis)
    elif all((row.value or 0) >= 0 for row in rows) and rows[0].stat != "proportion":
        every[0].set_ylim(0, every[0].get_ylim()[1] * 1.03)
    style.name_axes(figure, every, style.label(along), title + (", log scale" if wide else ""))
    used = {name for panel in found.values() for name in panel}
    looks = {n: style.line(at) | style.point(at) for at, n in enumerate(names) if n and n in used}
    style.legend(figure, looks)
