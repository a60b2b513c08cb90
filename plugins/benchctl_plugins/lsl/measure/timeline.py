"""Works out, from a stream's timestamps alone, which samples are missing and how fast it runs.

Whatever delays a sample only ever makes it later, and the next ones catch up. A loss does not go
away. So all of this reads the earliest samples of each short stretch, and ignores the others.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

#: Seconds in which at least one sample is taken to be on time.
STRETCH = 0.1


class Numbering(NamedTuple):
    #: Each sample's number at its sender, from 0.
    numbers: Any
    #: The stamps lie on an even grid, so that each missing sample shows.
    is_exact: bool


def number_by_stamps(stamps: Any, nominal_rate: float) -> Numbering:
    stamps = stamps - stamps[0]
    period = _usual_step(stamps, 1 / nominal_rate)
    for _ in range(3):  # a truer period finds the losses better, and they give a truer period
        numbers = _number(stamps, period)
        fitted = slope(numbers, stamps, stamps)
        if not fitted or fitted <= 0:
            return Numbering(numbers, False)
        period = fitted
    lateness = stamps - numbers * period
    floor = lateness[earliest(lateness, stamps)]
    strays = np.abs(floor - np.median(floor)) > period / 4
    hides_one = _chance(lateness, stamps) > period
    return Numbering(numbers, bool(strays.mean() <= 0.25) and not hides_one)


def slope(x: Any, y: Any, times: Any) -> float | None:
    """That of the line under the points, whose `y` is only ever too high."""
    x, y = x - x[0], y - y[0]
    if x[-1] <= 0:
        return None
    rise = float(np.polyfit(x, y, 1)[0])
    for _ in range(2):
        chosen = earliest(y - rise * x, times)
        chosen = chosen[:: len(chosen) // 200 + 1]
        # Theil and Sen's median of slopes, which a few stalled stretches cannot move.
        runs, rises = (np.subtract.outer(z[chosen], z[chosen]) for z in (x, y))
        if (runs > 0).any():
            rise = float(np.median(rises[runs > 0] / runs[runs > 0]))
    return rise


def earliest(lateness: Any, times: Any) -> Any:
    """The index of the least late sample of each stretch."""
    stretches = np.maximum.accumulate(times - times[0]) // STRETCH
    starts = np.flatnonzero(np.diff(stretches, prepend=-1))
    parts = np.split(lateness, starts[1:])
    return starts + np.array([part.argmin() for part in parts])


def _usual_step(stamps: Any, nominal: float) -> float:
    """The nominal one if samples are stamped in bursts, where there is no usual step."""
    steps = np.diff(stamps)
    usual = float(np.median(steps))
    is_even = usual > 0 and np.mean(np.abs(steps - usual) < usual / 4) > 0.5
    return usual if is_even and usual > nominal / 3 else nominal


def _chance(lateness: Any, stamps: Any) -> float:
    """How far the least lateness may rise by chance. No loss lowers it, so its falls show that."""
    falls = -np.diff(lateness[earliest(lateness, stamps)])
    # Of two least values of exponential delays, one exceeds the other by this once in 30,000.
    return 8 * max(0.0, float(np.percentile(falls, 85))) if len(falls) else 0.0


def _number(stamps: Any, period: float) -> Any:
    """A loss is a lasting rise in how late the samples are, by whole periods."""
    places = np.arange(len(stamps))
    lateness = stamps / period - places
    chance = _chance(lateness, stamps)
    ordered = np.maximum.accumulate(stamps)
    lost, done, total = np.zeros(len(stamps), np.int64), 0, 0
    for at in (np.flatnonzero(np.diff(stamps) > 1.25 * period) + 1).tolist():
        lateness[done:at] -= total
        done = at
        start = min(np.searchsorted(ordered, ordered[at - 1] - STRETCH), max(0, at - 2))
        end = max(np.searchsorted(ordered, ordered[at] + STRETCH), at + 2)
        rise = lateness[at:end].min() - total - lateness[start:at].min()
        is_cut_short = chance > 1 and (start == 0 or end >= len(stamps))
        if rise > max(0.65, chance) and not is_cut_short:
            lost[at] = int(rise + 0.35)
            total += lost[at]
    return places + np.cumsum(lost)
