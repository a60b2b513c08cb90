"""Raw samples: their distribution, and their course within a trial."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from benchctl import Row, Series
from benchctl_reports.content.cells import Measured, has_samples
from benchctl_reports.document import Plot
from benchctl_reports.plots import style
from benchctl_reports.text import numbers

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Floats = NDArray[np.float64]
SeriesOf = Callable[[Row], list[Series]]
#: By case, then by arm.
Reduced = dict[str, dict[str, Floats]]

FEWEST_SAMPLES = 20
#: The curve ends at p99, or one stall would squeeze all the rest into a corner.
SHARES = np.linspace(0.0, 0.99, 199)
MOST_WINDOWS = 60
MOST_TIMELINES = 6


def distributions_and_timelines(
    measured: Measured, metric: str, series_of: SeriesOf
) -> Iterator[Plot]:
    rows = [row for row in measured.by_metric[metric] if has_samples(row)]
    labels = list(dict.fromkeys(row.case_label for row in rows))
    shown = _spread_out(labels, style.MOST_PANELS)
    quantiles, courses, in_blocks = _reduce(measured, rows, shown, series_of)
    if quantiles:
        caption = f"Distribution of {metric}: the samples of all repeats, without the far tail."
        caption += " A sample is the mean of a block of calls." if in_blocks else ""
        caption += _of_turns(measured, rows)
        draw = partial(_draw_distributions, measured, rows[0], quantiles)
        yield Plot(f"{metric} distribution", caption + _some(len(quantiles), labels), draw)
    if courses:
        courses = {case: courses[case] for case in _spread_out(list(courses), MOST_TIMELINES)}
        caption = (
            f"{metric} over the course of a trial, all repeats together. Lines are the medians of "
            "short windows, and the shade reaches their p95."
        )
        caption += _of_turns(measured, rows)
        draw = partial(_draw_timelines, measured, rows[0], courses)
        yield Plot(f"{metric} over time", caption + _some(len(courses), labels), draw)


def _reduce(
    measured: Measured, rows: list[Row], shown: list[str], series_of: SeriesOf
) -> tuple[Reduced, Reduced, bool]:
    """The quantiles and courses of the cases shown, and whether samples are means of blocks."""
    quantiles: Reduced = {}
    courses: Reduced = {}
    in_blocks = False
    for row in (row for row in rows if row.case_label in shown):
        repeats = [s for s in series_of(row) if s.traits.reported is None and len(s.values)]
        if sum(len(series.values) for series in repeats) < FEWEST_SAMPLES:
            continue
        case = measured.case_name(row.case_label)
        pooled = np.concatenate([series.values for series in repeats])
        quantiles.setdefault(case, {})[row.arm] = np.quantile(pooled, SHARES)
        in_blocks |= len(repeats[0].values) == repeats[0].traits.blocks
        if (course := _course(repeats)) is not None:
            courses.setdefault(case, {})[row.arm] = course
    # A case is shown with all its arms or not at all.
    arms = Counter(measured.case_name(row.case_label) for row in rows)
    whole = {case: found for case, found in quantiles.items() if len(found) == arms[case]}
    return whole, courses, in_blocks


def _of_turns(measured: Measured, rows: list[Row]) -> str:
    """For the caption: where the samples of arms that took turns come from."""
    if not measured.info.turns or all(row.sustained for row in rows):
        return ""
    text = f" Each arm's turns of {numbers.plain(measured.info.turns, 's')} are joined end to end"
    if unbroken := dict.fromkeys(row.arm for row in rows if row.sustained):
        text += f", but where {' or '.join(unbroken)} has its sustained stretch for an answer"
    return f"{text}."


def _spread_out(names: list[str], most: int) -> list[str]:
    if len(names) <= most:
        return names
    return [names[round(at * (len(names) - 1) / (most - 1))] for at in range(most)]


def _some(shown: int, labels: list[str]) -> str:
    return f" Shown for {shown} of the {len(labels)} cases." if shown < len(labels) else ""


def _course(repeats: Sequence[Series]) -> Floats | None:
    """Each window's time, median and p95; None unless the samples are in time order."""
    windows = min(MOST_WINDOWS, min(len(series.values) for series in repeats) // 5)
    spans = [series.traits.span for series in repeats if series.traits.span]
    if len(spans) < len(repeats) or windows < 4:
        return None
    parts = zip(*(np.array_split(series.values, windows) for series in repeats), strict=True)
    levels = np.array([np.quantile(np.concatenate(part), (0.5, 0.95)) for part in parts])
    times = (np.arange(windows) + 0.5) / windows * np.mean(spans)
    return np.vstack([times, levels.T])


def _range(curves: list[Floats]) -> tuple[float, float]:
    """From the least sample to four times the highest upper quartile."""
    quartile = max(float(curve[SHARES.searchsorted(0.75)]) for curve in curves)
    highest = max(float(curve[-1]) for curve in curves)
    lowest = min(float(curve[0]) for curve in curves)
    return lowest, min(highest, 4 * quartile) if quartile > 0 else highest


def _draw_distributions(measured: Measured, row: Row, found: Reduced, figure: Figure) -> None:
    medians = [float(q[len(q) // 2]) for arms in found.values() for q in arms.values()]
    size, title = style.scale(medians, row.unit, row.metric)
    every = style.panels(figure, list(found), sharey=True)
    ranges = [_range(list(arms.values())) for arms in found.values()]
    wide = any(style.is_wide(ends, 10) for ends in ranges) and min(ranges)[0] > 0
    title += ", log scale" if wide else ""
    for axes, arms, (_, high) in zip(every, found.values(), ranges, strict=True):
        for arm, quantiles in arms.items():
            inside = quantiles <= high
            look = style.line(measured.arms.index(arm))
            axes.plot(quantiles[inside] / size, 100 * SHARES[inside], **look)
        if wide:
            axes.set_xscale("log")
            style.plain_log_ticks(axes.xaxis)
        else:
            axes.locator_params(axis="x", nbins=8 if len(every) == 1 else 4)
        axes.set_ylim(0, 100)
    style.name_axes(figure, every, title, "samples at or below (%)")
    _legend(figure, measured, found)


def _draw_timelines(measured: Measured, row: Row, found: Reduced, figure: Figure) -> None:
    courses = [course for arms in found.values() for course in arms.values()]
    size, title = style.scale([float(np.median(c[1])) for c in courses], row.unit, row.metric)
    every = style.panels(figure, list(found), sharey=True)
    for axes, arms in zip(every, found.values(), strict=True):
        for arm, (times, median, p95) in arms.items():
            look = measured.arms.index(arm)
            shade = style.colour(look)
            axes.fill_between(times, median / size, p95 / size, color=shade, alpha=0.14, lw=0)
            axes.plot(times, median / size, **style.line(look))
        axes.set_xlim(left=0)
    lowest = min(float(course[1].min()) for course in courses)
    if style.is_wide([lowest, *(float(course[2].max()) for course in courses)], 10):
        every[0].set_yscale("log")
        style.plain_log_ticks(every[0].yaxis)
        title += ", log scale"
    elif lowest >= 0:
        every[0].set_ylim(bottom=0)
    time = "the arm's own measured time" if measured.info.turns else "time in the trial"
    style.name_axes(figure, every, f"{time} (s)", title)
    _legend(figure, measured, found)


def _legend(figure: Figure, measured: Measured, found: Reduced) -> None:
    used = {arm for arms in found.values() for arm in arms}
    if len(measured.arms) > 1:
        style.legend(figure, {a: style.line(at) for at, a in enumerate(measured.arms) if a in used})
