"""Small charts with one labelled strip per arm or run, on a shared scale, drawn as text."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike
from rich.text import Text
from textual.widget import Widget

from benchctl import Interval
from benchctl_reports.document import Cell
from benchctl_reports.text import numbers
from benchctl_tui.text import MUTED, cell_text, lines, muted, plain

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
    """The samples of one arm."""

    label: str
    values: ArrayLike
    colour: str
    caption: str = ""


@dataclass(frozen=True)
class Bar:
    """An estimate and its interval, as one line of `intervals`."""

    label: str
    value: float | None
    interval: Interval | None
    caption: Cell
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
        depths = (high - np.clip(values, low, high)) / (high - low)
        ys = np.rint(depths * (4 * each - 1)).astype(int)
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
    if limit is not None:
        rules[limit] = "┃"
    margin = min(max(plain(bar.label).cell_len for bar in bars), width // 3) + 1
    aside = min(max(cell_text(bar.caption).cell_len for bar in bars), (width - margin) // 2)
    ends = [end for bar in scale_by or bars for end in (bar.value, *(bar.interval or ()))]
    known = [at for at in (*rules, *ends) if at is not None]
    track = Track(*padded(known or [0.0]), room=width - margin - aside - 1)
    drawn = []
    for bar in bars:
        caption = cell_text(bar.caption)
        if caption.cell_len > aside:  # no interval is better than half of one
            caption = cell_text(replace(bar.caption, ends=""))
        label = _fitted(plain(bar.label), margin - 1)
        drawn.append(
            Text.assemble(label, " ", *track.draw(bar, rules), " ", _fitted(caption, aside))
        )
    axis = " " * width
    if limit is None and (not zero or 8 < track.column(0) < track.room - 9):
        low, high = numbers.plain(track.low, unit), numbers.plain(track.high, unit)
        axis = " " * margin + _axis(low, "", high, track.room)
    for at in rules:
        name = f" limit {numbers.plain(at, unit)} " if at == limit else "0"
        start = max(0, min(width - len(name), margin + track.column(at) - len(name) // 2))
        axis = axis[:start] + name + axis[start + len(name) :]
    return lines([*drawn, muted(axis)])


@dataclass(frozen=True)
class Track:
    """A scale from `low` to `high`, laid over `room` columns."""

    low: float
    high: float
    room: int

    def column(self, value: float) -> int:
        share = (min(max(value, self.low), self.high) - self.low) / (self.high - self.low)
        return round(share * (self.room - 1))

    def draw(self, bar: Bar, rules: dict[float, str]) -> list[tuple[str, str]]:
        """The sign and the style of each column."""
        cells = [(" ", "")] * self.room
        if bar.interval and bar.value is not None:
            start = -np.inf if bar.interval[0] is None else bar.interval[0]
            stop = np.inf if bar.interval[1] is None else bar.interval[1]
            left, right = self.column(start), self.column(stop)
            cells[left : right + 1] = [("─", bar.colour)] * (right + 1 - left)
            cells[left] = ("├" if start >= self.low else "◄", bar.colour)
            cells[right] = ("┤" if stop <= self.high else "►", bar.colour)
        for at, sign in rules.items():
            cells[self.column(at)] = (sign, "red" if sign == "┃" else MUTED)
        if bar.value is not None:
            beyond = "◄" if bar.value < self.low else "►"
            sign = "●" if self.low <= bar.value <= self.high else beyond
            cells[self.column(bar.value)] = (sign, bar.colour)
        return cells


def padded(values: Sequence[float]) -> tuple[float, float]:
    """The ends of an axis that leaves room around these values."""
    low, high = min(values), max(values)
    pad = (high - low) * 0.08 or abs(high) * 0.05 or 1.0
    return low - pad, high + pad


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
