"""Points over an axis of repeats or runs. Each series has its own marker and colour."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.widgets import Static
from textual_plot import HiResMode, NumericAxisFormatter, PlotWidget

from benchctl import display_scale
from benchctl_tui.text import MUTED, muted, plain
from benchctl_tui.widgets.charts import padded

MARKERS = "●▲■◆×+"


@dataclass(frozen=True)
class Points:
    label: str
    #: By position, counted from 1.
    values: Mapping[float, float]
    marker: str
    colour: str
    joined: bool = False


class Ticks(NumericAxisFormatter):
    def __init__(self, most: Callable[[], int], whole: bool, names: Sequence[str] = ()) -> None:
        self._most, self._whole, self._names = most, whole, names

    def get_ticks(self, min_: float, max_: float, max_ticks: int = 8) -> list[float]:
        ticks = super().get_ticks(min_, max_, max(3, min(10, self._most())))
        if self._names:  # a name at the very end would be cut off
            ticks = [tick for tick in ticks if tick < max_ - 0.07 * (max_ - min_)]
        if self._whole:
            return [round(tick) for tick in ticks if tick > 0.5 and abs(tick - round(tick)) < 1e-6]
        return ticks

    def get_labels_for_ticks(self, ticks: Sequence[float]) -> list[str]:
        if self._names:
            return [self._names[min(int(tick), len(self._names)) - 1] for tick in ticks]
        return [f"{tick:z.6g}" for tick in ticks]


class Axes(PlotWidget, can_focus=False):
    def __init__(self) -> None:
        super().__init__(allow_pan_and_zoom=False)
        self.set_reactive(PlotWidget.margin_top, 0)
        self.set_reactive(PlotWidget.margin_bottom, 1)
        self.set_reactive(PlotWidget.margin_left, 8)


class PlotPane(Vertical):
    def compose(self) -> ComposeResult:
        yield Static(classes="legend")
        yield Axes()

    def show(
        self,
        series: Sequence[Points],
        unit: str,
        axis: str,
        rules: Sequence[tuple[float, str]] = (),
        names: Sequence[str] = (),
    ) -> None:
        """`rules` are vertical lines with their colours; `names` label the positions."""
        axes = self.query_one(Axes)
        axes.clear()
        values = [value for points in series for value in points.values.values()] or [0.0]
        symbol, size = display_scale(max(map(abs, values)), unit)
        low, high = padded([value / size for value in values])
        last = max((at for points in series for at in points.values), default=1)
        axes.set_xlimits(0.5, round(last) + 0.5)
        axes.set_ylimits(low, high)
        axes.set_x_formatter(Ticks(lambda: axes.size.width // (18 if names else 6), True, names))
        axes.set_y_formatter(Ticks(lambda: axes.size.height // 3, False))
        for at, colour in rules:
            axes.plot([at, at], [low, high], colour, HiResMode.BRAILLE)
        legend = [muted(f"{symbol} by {axis}".strip())]
        scaled = [
            (points, list(points.values), [value / size for value in points.values.values()])
            for points in series
            if points.values
        ]
        for points, xs, ys in scaled:  # lines first, or they would cover markers
            if points.joined and len(xs) > 1:
                axes.plot(xs, ys, MUTED, HiResMode.BRAILLE)
        for points, xs, ys in scaled:
            axes.scatter(xs, ys, points.marker, points.colour)
            legend.append(plain(f"{points.marker} {points.label}", points.colour))
        self.query_one(".legend", Static).update(Text("  ").join(legend), layout=False)
