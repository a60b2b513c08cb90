"""Small charts with one labelled strip per arm or run, on a shared scale, drawn as text."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from rich.text import Text
from textual.widget import Widget

from benchctl import Interval
from benchctl_reports.text import numbers
from benchctl_tui.text import MUTED, lines, muted, plain

COLOURS = ("blue", "magenta", "cyan", "yellow", "green", "red")
BLOCKS = " ▁▂▃▄▅▆▇█"
#: The bit of each dot of a Braille character, by row and column.
DOTS = np.array([[0x01, 0x08], [0x02, 0x10], [0x04, 0x20], [0x40, 0x80]])

Draw = Callable[[int, int], Text]


class Chart(Widget):
    """Calls a function with its width and height, whenever it is visible and these change."""

    _draw: Draw | None = None

    def show(self, draw: Draw) -> None:
        self._draw = draw
        self.refresh()

    def say(self, message: str) -> None:
        self.show(lambda width, height: muted(message))

    def render(self) -> Text:
        width, height = self.size
        return self._draw(width, height) if self._draw and width >= 24 and height else Text()


@dataclass(frozen=True)
class Strip:
    label: str
    values: ArrayLike
    colour: str
    caption: str = ""


@dataclass(frozen=True)
class Bar:
    label: str
    value: float | None
    interval: Interval | None
    caption: Text
    colour: str = "blue"


def colour_of(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


def histograms(strips: Sequence[Strip], unit: str, width: int, height: int) -> Text:
    """Each strip is scaled to its own peak. Strips that do not fit are left out."""
    strips = strips[: max(1, height - 1)]
    low, high = _bulk(strips)
    spread = np.geomspace if low > 0 and high / low > 30 else np.linspace
    margin = min(max(plain(strip.label).cell_len for strip in strips), width // 4) + 1
    edges = spread(low, high, width - margin + 1)
    each = max(1, min(6, (height - 1) // len(strips)))
    drawn, outside, total = [], 0, 0
    for strip in strips:
        values = np.asarray(strip.values, np.float64)
        counts = np.histogram(values, edges)[0]
        outside, total = outside + len(values) - counts.sum(), total + len(values)
        eighths = np.ceil(counts / max(1, counts.max()) * (8 * each - 2)).astype(int)
        for level in reversed(range(each)):
            blocks = "".join(BLOCKS[n] for n in np.clip(eighths - 8 * level, 0, 8))
            label = _fitted(plain(strip.label if level == 0 else ""), margin - 1)
            drawn.append(Text.assemble(label, " ", (blocks, strip.colour)))
    notes = ["log scale"] if spread is np.geomspace else []
    notes += [f"{100 * outside / total:.2g}% lie outside"] if outside else []
    axis = _axis(
        numbers.plain(low, unit), ", ".join(notes), numbers.plain(high, unit), len(edges) - 1
    )
    return lines([*drawn, muted(" " * margin + axis)])


def traces(strips: Sequence[Strip], unit: str, width: int, height: int) -> Text:
    """Samples in the order taken, as dots. Outliers are drawn at the edge."""
    strips = strips[: max(1, height // 2)]
    low, high = _bulk(strips)
    each = max(1, height // len(strips) - 1)
    ticks = {each - 1: numbers.plain(low, unit), 0: numbers.plain(high, unit)} if each > 1 else {}
    margin = max(map(len, ticks.values()), default=0)
    room, drawn = width - margin - 1, []
    for strip in strips:
        values = np.asarray(strip.values, np.float64)
        values = values[:: max(1, len(values) // (room * each * 2))]
        xs = ((np.arange(len(values)) + 0.5) / max(1, len(values)) * 2 * room).astype(int)
        ys = np.rint((high - np.clip(values, low, high)) / (high - low) * (4 * each - 1)).astype(
            int
        )
        cells = np.zeros((each, room), int)
        np.bitwise_or.at(cells, (ys // 4, xs // 2), DOTS[ys % 4, xs % 2])
        title = Text.assemble(plain(strip.label, f"bold {strip.colour}"), "  ", strip.caption)
        drawn.append(_fitted(title, width))
        for level, row in enumerate(cells):
            dots = "".join(chr(0x2800 + bits) if bits else " " for bits in row)
            tick = f"{ticks.get(level, ''):>{margin}}{'┤' if level in ticks else '│'}"
            drawn.append(Text.assemble((tick, MUTED), (dots, strip.colour)))
    return lines(drawn)


def intervals(
    bars: Sequence[Bar],
    unit: str,
    width: int,
    *,
    limit: float | None = None,
    zero: bool = False,
    scale_by: Sequence[Bar] | None = None,
) -> Text:
    """`├──●──┤` for each bar. An arrow marks an end beyond the scale, or an unbounded one."""
    rules = {0.0: "┊"} if zero else {}
    rules |= {} if limit is None else {limit: "┃"}
    ends = [end for bar in scale_by or bars for end in (bar.value, *(bar.interval or ()))]
    known = [*rules, *(end for end in ends if end is not None)] or [0.0]
    pad = (max(known) - min(known)) * 0.08 or abs(known[0]) * 0.05 or 1.0
    low, high = min(known) - pad, max(known) + pad
    margin = min(max(plain(bar.label).cell_len for bar in bars), width // 3) + 1
    aside = min(max(bar.caption.cell_len for bar in bars), (width - margin) // 2)
    room = width - margin - aside - 1

    def column(value: float) -> int:
        return max(0, min(room - 1, round((value - low) / (high - low) * (room - 1))))

    drawn = []
    for bar in bars:
        cells = [(" ", "")] * room
        if bar.interval and bar.value is not None:
            start, stop = bar.interval
            start, stop = -np.inf if start is None else start, np.inf if stop is None else stop
            left, right = column(max(start, low)), column(min(stop, high))
            cells[left : right + 1] = [("─", bar.colour)] * (right + 1 - left)
            cells[left] = ("├" if start >= low else "◄", bar.colour)
            cells[right] = ("┤" if stop <= high else "►", bar.colour)
        for at, sign in rules.items():
            cells[column(at)] = (sign, "red" if sign == "┃" else MUTED)
        if bar.value is not None:
            sign = "◄" if bar.value < low else "►" if bar.value > high else "●"
            cells[column(bar.value)] = (sign, bar.colour)
        label = _fitted(plain(bar.label), margin - 1)
        # No interval is better than half of one.
        caption = (
            bar.caption.copy() if bar.caption.cell_len <= aside else bar.caption.split(" (")[0]
        )
        drawn.append(Text.assemble(label, " ", *cells, " ", _fitted(caption, aside)))
    axis = " " * width
    if limit is None and (not zero or 8 < column(0) < room - 9):
        axis = " " * margin + _axis(numbers.plain(low, unit), "", numbers.plain(high, unit), room)
    for at, sign in rules.items():
        name = f" limit {numbers.plain(at, unit)} " if sign == "┃" else "0"
        start = max(0, min(width - len(name), margin + column(at) - len(name) // 2))
        axis = axis[:start] + name + axis[start + len(name) :]
    return lines([*drawn, muted(axis)])


def _bulk(strips: Sequence[Strip]) -> tuple[float, float]:
    """A range that leaves out the long tails, which would squeeze the rest into one column."""
    ends = []
    for values in (np.asarray(strip.values, np.float64) for strip in strips):
        if len(values) >= 15:
            least, lower, upper, most, nearly_all = np.percentile(values, (0.5, 25, 75, 90, 99))
            ends += [least, min(nearly_all, max(most, upper + 5 * (upper - lower)))]
        elif len(values):
            ends += [values.min(), values.max()]
    low, high = min(ends, default=0.0), max(ends, default=0.0)
    pad = 0 if high - low > abs(high) * 1e-9 else abs(low) * 0.05 or 1.0
    return low - pad, high + pad


def _axis(left: str, middle: str, right: str, width: int) -> str:
    between = max(1, width - len(left) - len(right))
    return left + (middle if len(middle) + 2 <= between else "").center(between) + right


def _fitted(text: Text, width: int) -> Text:
    text.truncate(max(1, width), overflow="ellipsis", pad=True)
    return text
