"""A flame graph of the difference between two arms."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from benchctl import Profile, one_line
from benchctl_reports.content.explanation import ExplainedArm
from benchctl_reports.document import Plot
from benchctl_reports.plots import style

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

#: Each function of a stack by its file and name, the outermost first.
Stack = tuple[tuple[str, str], ...]

MOST_DEPTH = 16
#: Narrower boxes than this share of the axis are left out.
NARROWEST = 0.004
#: About how many letters the axis has room for.
LETTERS = 125
ROW_INCHES = 0.19
MORE, LESS, ALIKE = "#F2A57C", "#8EC3E6", "#E8E8E8"


def flame_graph(arm: ExplainedArm) -> Plot:
    caption = (
        f"{arm.place}: where a call's time goes, on one scale. Each box stands on its caller. "
        f"Functions with clearly more time of their own in {arm.profile.arm} are orange (+), "
        "and those with less are blue (−). Both arms are drawn, since code that one lacks shows "
        "only in the other."
    )
    return Plot(f"{arm.place} flames", caption, partial(_draw, arm))


def _draw(arm: ExplainedArm, figure: Figure) -> None:
    profiles = arm.baseline, arm.profile
    totals = [_totals(profile) for profile in profiles]
    longest = max(profile.seconds for profile in profiles)
    boxes = [list(_boxes(total, (), 0.0, NARROWEST * longest)) for total in totals]
    depths = [max((len(stack) for stack, *_ in own), default=1) for own in boxes]
    figure.set_size_inches(style.WIDTH, 1.1 + ROW_INCHES * sum(depths))
    size, label = style.scale([longest], "s", "time per call")
    signs = {(change.file, change.name): change.difference > 0 for change in arm.changes}
    panels = figure.subplots(2, sharex=True, height_ratios=depths)
    for axes, profile, own, depth in zip(panels, profiles, boxes, depths, strict=True):
        for stack, start, seconds in own:
            room = int(LETTERS * seconds / longest) - 1
            _box(axes, stack, start / size, seconds / size, signs.get(stack[-1]), room)
        axes.set(xlim=(0, longest / size), ylim=(0.5, depth + 0.5), yticks=[])
        axes.set_title(style.label(profile.arm), loc="left")
        axes.grid(False)
        axes.spines["left"].set_visible(False)
    panels[-1].set_xlabel(label)


def _box(
    axes: Axes, stack: Stack, start: float, width: float, more: bool | None, room: int
) -> None:
    colour, mark = {True: (MORE, "+"), False: (LESS, "−"), None: (ALIKE, "")}[more]
    axes.barh(len(stack), width, 1, start, color=colour, edgecolor="white", linewidth=0.6)
    name = mark + one_line(stack[-1][1])
    if room >= 3:
        text = name if len(name) <= room else f"{name[: room - 1]}…"
        axes.text(start + width / 2, len(stack), text, ha="center", va="center", fontsize=6.5)


def _totals(profile: Profile) -> dict[Stack, dict[Stack, float]]:
    """By stack, the seconds of each stack that is one deeper, with all that it calls."""
    totals: dict[Stack, dict[Stack, float]] = defaultdict(lambda: defaultdict(float))
    keys = [(function.file, function.name) for function in profile.functions]
    for positions, seconds in profile.stacks:
        stack = tuple(keys[at] for at in positions[:MOST_DEPTH])
        for depth in range(len(stack)):
            totals[stack[:depth]][stack[: depth + 1]] += seconds
    return totals


def _boxes(
    totals: dict[Stack, dict[Stack, float]], caller: Stack, start: float, least: float
) -> Iterator[tuple[Stack, float, float]]:
    """In the order of their names, so that both arms have the same."""
    for stack, seconds in sorted(totals[caller].items()):
        if seconds >= least:
            yield stack, start, seconds
            yield from _boxes(totals, stack, start, least)
        start += seconds
