"""What all plots share. Colour is never the only cue: markers and dashes differ too."""

from __future__ import annotations

import math
import textwrap
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from benchctl import Row, display_scale, one_line
from benchctl_reports.text import wording

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis
    from matplotlib.figure import Figure

#: Okabe and Ito's colours for colour-blind readers, without the yellow that fades on white.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#000000")
MARKERS = "osD^vPX*"
DASHES = ("-", "--", "-.", ":")
INK = "#444444"
#: In inches: the text width of a paper.
WIDTH = 6.8
MOST_PANELS = 12
#: The ticks of each decade, on an axis whose ends are more than so many times apart.
LOG_STEPS: dict[int, list[float]] = {300: [1], 40: [1, 3], 5: [1, 2, 5], 0: [1, 1.5, 2, 3, 5, 7]}


def colour(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


def line(index: int) -> dict[str, Any]:
    return {"color": colour(index), "linestyle": DASHES[index % len(DASHES)], "linewidth": 1.4}


def point(index: int) -> dict[str, Any]:
    return {"color": colour(index), "marker": MARKERS[index % len(MARKERS)], "markersize": 4.5}


def label(text: str, width: int = 44) -> str:
    """Users' text, short enough to leave the plot its room."""
    return "\n".join(textwrap.wrap(one_line(text), width, max_lines=2, placeholder="…"))


def scale(values: Iterable[float | None], unit: str, name: str) -> tuple[float, str]:
    """What to divide by, and the axis label that names the resulting unit."""
    sizes = sorted(abs(value) for value in values if value) or [0.0]
    symbol, size = display_scale(sizes[len(sizes) // 2], unit)
    symbol = {"": "count", "/s": "per second", "k/s": "thousands per second"}.get(symbol, symbol)
    return size, f"{label(name, 60)} ({symbol})"


def bars(rows: Sequence[Row]) -> str:
    """The part of a caption that says what the bars are."""
    if assumption := next((row.assumption for row in rows if row.assumption), None):
        return f" Estimated: bars show the range, assuming {assumption}."
    if any(row.bounded for row in rows):
        return " These are lower bounds."
    if any(row.interval and not row.exact for row in rows):
        return f" Bars are {wording.level(rows[0])} intervals over {wording.repeats(rows)}."
    return ""


def is_wide(values: Iterable[float | None], factor: float) -> bool:
    """Whether these need a logarithmic axis, and can have one."""
    known = [value for value in values if value is not None]
    return bool(known) and min(known) > 0 and max(known) > factor * min(known)


def plain_log_ticks(axis: Axis) -> None:
    """1, 2, 5, 10 instead of powers of ten."""
    from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

    low, high = sorted(axis.get_view_interval())
    steps = next(steps for span, steps in LOG_STEPS.items() if high > span * low)
    axis.set_major_locator(LogLocator(subs=steps))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.10g}"))
    axis.set_minor_formatter(NullFormatter())


def ticks_around_zero(axis: Axis, linear_width: float) -> None:
    """0, and 1, 10, 100 on either side, for an `asinh` scale."""
    low, high = axis.get_view_interval()
    first, last = math.log10(linear_width), math.log10(max(-low, high))
    powers = range(math.ceil(first), math.floor(last) + 1, math.ceil((last - first) / 5))
    ticks = [0.0, *(sign * 10.0**power for power in powers for sign in (-1, 1))]
    shown = sorted(tick for tick in ticks if low <= tick <= high)
    axis.set_ticks(shown, [f"{tick:,.10g}".replace("-", "−") for tick in shown])
    axis.set_ticks([], minor=True)


def panels(figure: Figure, titles: Sequence[str], **sharing: Any) -> list[Axes]:
    columns = 2 if len(titles) == 4 else min(len(titles), 3)
    rows = math.ceil(len(titles) / columns)
    figure.set_size_inches(WIDTH, 3.0 if rows == 1 else 0.8 + 1.8 * rows)
    every = list(figure.subplots(rows, columns, squeeze=False, **sharing).flat)
    for at in range(len(titles), len(every)):
        every[at].remove()
        every[at - columns].tick_params(labelbottom=True)
    for axes, title in zip(every, titles, strict=False):
        axes.set_title(label(title, 96 // columns))
    return every[: len(titles)]


def name_axes(figure: Figure, every: Sequence[Axes], x: str, y: str) -> None:
    if len(every) == 1:
        every[0].set(xlabel=x, ylabel=y)
    else:
        figure.supxlabel(x)
        figure.supylabel(y)


def legend(figure: Figure, entries: dict[str, dict[str, Any]]) -> None:
    from matplotlib.lines import Line2D

    if entries:
        handles = [Line2D([], [], **look) for look in entries.values()]
        names = [label(name) for name in entries]
        columns = max(1, min(len(names), 96 // (max(map(len, names)) + 8)))
        width, height = figure.get_size_inches()
        figure.set_size_inches(width, height + 0.2 * math.ceil(len(names) / columns))
        figure.legend(handles, names, loc="outside upper center", ncols=columns)
