"""The part of a scale that a plot shows, and how an interval that goes beyond it is marked.

A window holds every estimate and limit, and every interval but those that would flatten the rest.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import median_low
from typing import TYPE_CHECKING, Any, Literal

from benchctl import Interval
from benchctl_reports.plots import style

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.lines import Line2D

Direction = Literal["x", "y"]
Estimate = tuple[float, Interval | None]

#: The window may go past the estimates by their own range, or by so many typical half-widths.
REACH = 4
#: Shares of its range. A cut interval gets more, or it would seem to end just past the others.
MARGIN, ARROW_MARGIN = 0.06, 0.25
ARROWS = {"x": "<>", "y": "v^"}
ARROW_NOTE = " An arrow marks an interval that goes on beyond the axis."


@dataclass(frozen=True)
class AxisScale:
    """How values are spaced. `asinh` is linear near zero and logarithmic on both sides of it."""

    name: Literal["linear", "log", "asinh"] = "linear"
    #: For `asinh`, about how far from zero it is linear.
    linear_width: float = 1.0

    def position(self, value: float) -> float:
        if self.name == "log":
            return math.log(value) if value > 0 else -math.inf
        return math.asinh(value / self.linear_width) if self.name == "asinh" else value

    def value(self, position: float) -> float:
        if self.name == "log":
            return math.exp(position)
        return math.sinh(position) * self.linear_width if self.name == "asinh" else position

    @property
    def remark(self) -> str:
        """What an axis' title ends with."""
        return {"linear": "", "log": ", log scale", "asinh": ", log scale away from 0"}[self.name]


@dataclass(frozen=True)
class AxisWindow:
    """The ends of an axis, in base units."""

    scale: AxisScale
    low: float
    high: float

    @classmethod
    def around(
        cls,
        scale: AxisScale,
        estimates: Sequence[Estimate],
        rules: Iterable[float] = (),
        extras: Iterable[float] = (),
    ) -> AxisWindow:
        """`rules`, such as limits, are always inside; `extras` are if they lie within reach."""
        at = scale.position
        kept = [*(at(value) for value, _ in estimates), *map(at, rules)]
        sides = [
            (at(value), at(end))
            for value, interval in estimates
            for end in interval or ()
            if end is not None and math.isfinite(at(end)) and end != value
        ]
        typical = median_low([abs(end - centre) for centre, end in sides] or [0.0])
        least, most = min(kept), max(kept)
        reach = max(most - least, REACH * typical)
        wanted = [*(end for _, end in sides), *map(at, extras)]
        kept += [end for end in wanted if least - reach <= end <= most + reach]
        least, most = min(kept), max(kept)
        extent = most - least or abs(most) or 1
        # An axis that starts at zero needs no margin there, unless something is drawn at zero.
        from_zero = least == 0 and kept.count(0) == 1 and scale.name == "linear" and most > 0

        def widened(below: float, above: float) -> AxisWindow:
            low, high = least - below * extent, most + above * extent
            return cls(scale, scale.value(low), scale.value(high))

        margins = 0 if from_zero else MARGIN, MARGIN
        cuts = [widened(*margins).beyond(interval) for _, interval in estimates]
        return widened(*(ARROW_MARGIN if any(c[n] for c in cuts) else margins[n] for n in (0, 1)))

    def beyond(self, interval: Interval | None) -> tuple[bool, bool]:
        """Whether each end lies outside. An unbounded one does."""
        if interval is None:
            return False, False
        low, high = interval
        return low is None or low < self.low, high is None or high > self.high

    def note(self, intervals: Iterable[Interval | None]) -> str:
        """For the caption."""
        return ARROW_NOTE if any(any(self.beyond(one)) for one in intervals) else ""

    def lay(self, axes: Axes, direction: Direction, size: float) -> None:
        """Gives an axis this scale and these ends. Values are drawn divided by `size`."""
        scale, axis = self.scale, axes.xaxis if direction == "x" else axes.yaxis
        options = {"linear_width": scale.linear_width / size} if scale.name == "asinh" else {}
        (axes.set_xscale if direction == "x" else axes.set_yscale)(scale.name, **options)
        (axes.set_xlim if direction == "x" else axes.set_ylim)(self.low / size, self.high / size)
        if scale.name == "log":
            style.plain_log_ticks(axis)
        elif scale.name == "asinh":
            style.ticks_around_zero(axis, scale.linear_width / size)

    def draw_interval(
        self,
        axes: Axes,
        direction: Direction,
        at: float,
        interval: Interval | None,
        size: float,
        **look: Any,
    ) -> list[Line2D]:
        """A bar, with a cap at each true end and an arrowhead where it leaves the window."""
        if interval is None or (interval[0] is not None and interval[0] == interval[1]):
            return []

        def plot(along: list[float], **more: Any) -> list[Line2D]:
            pair = along, [at] * len(along)
            return axes.plot(*(pair if direction == "x" else pair[::-1]), **look, **more)

        cut, edges = self.beyond(interval), (self.low, self.high)
        ends = [(edges[side] if cut[side] else interval[side] or 0) / size for side in (0, 1)]
        drawn = plot(ends)
        for side, end in enumerate(ends):
            marker = ARROWS[direction][side] if cut[side] else "|" if direction == "x" else "_"
            drawn += plot([end], marker=marker, markersize=5, clip_on=False)
        return drawn


def scale_of_values(values: Sequence[float], factor: float) -> AxisScale:
    """Logarithmic where positive values lie more than `factor` apart."""
    return AxisScale("log" if style.is_wide(values, factor) else "linear")


def scale_of_changes(estimates: Sequence[Estimate], limits: Sequence[float]) -> AxisScale:
    """Linear, unless the largest change would leave the limit, or the typical one, a mere dot."""
    sizes = [
        max(abs(end) for end in (value, *(interval or ())) if end is not None)
        for value, interval in estimates
    ]
    small = min(filter(None, (median_low(sizes), *map(abs, limits))), default=0)
    if small and max(abs(value) for value, _ in estimates) > 20 * small:
        return AxisScale("asinh", small)
    return AxisScale()
