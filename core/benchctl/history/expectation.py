"""What earlier values predict for the next one. Pure statistics."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from benchctl.analysis.stats import Floats
from benchctl.analysis.student import critical_t

from .levels import Fit, Scale, fit_levels, resolution
from .model import MIN_CHANGE, MIN_HISTORY

# The chance that a check of any number of unchanged series fails.
ALPHA = 0.025
RECENT = 50
# A worse level that nobody accepted keeps failing until it has lasted this many runs.
SETTLED = 15


@dataclass(frozen=True)
class Expectation:
    """The level that earlier runs predict, and how far noise may take the next."""

    level: float
    limit: float
    """The worst value that noise explains."""


def expect(
    values: Sequence[float],
    *,
    higher_is_better: bool = False,
    tests: int = 1,
    accepted: int = 0,
    min_change: float = MIN_CHANGE,
) -> Expectation | None:
    """A one-sided prediction limit for the last of `values`, or None if too few come before it.

    `tests` is the number of limits in the same check (Bonferroni). Values before the position
    `accepted` tell how large the noise is, and nothing about the level.
    """
    sign = -1 if higher_is_better else 1
    # Runs that have all been failing must not pass for noise, and so excuse the next one.
    for first in range(max(MIN_HISTORY, accepted + 1, len(values) - SETTLED), len(values) - 1):
        mildest = min(sign * value for value in values[first:-1])
        if mildest > max(sign * value for value in values[first - MIN_HISTORY : first]):
            earlier = _predict([*values[:first], values[-1]], sign, tests, accepted, min_change)
            if earlier and mildest > sign * earlier.limit:
                return earlier
    return _predict(values, sign, tests, accepted, min_change)


def _predict(
    values: Sequence[float], sign: int, tests: int, accepted: int, min_change: float
) -> Expectation | None:
    start = max(0, len(values) - 1 - RECENT)
    scale = Scale.of(values[start:])
    earlier = sign * scale.apply(values[start:-1])
    if len(earlier) < MIN_HISTORY:
        return None
    old, current = (_fit(part, tests) for part in np.split(earlier, [max(0, accepted - start)]))
    freedom = old.freedom + current.freedom
    noise = max(math.sqrt((old.squares + current.squares) / freedom), resolution(earlier))
    members = _reference(current)
    centre = float(members.mean())
    confidence = 1 - 2 * ALPHA / tests  # of which only the worse side is used
    margin = critical_t(confidence, freedom) * noise * math.sqrt(1 + 1 / len(members))
    level, limit = scale.undo(sign * centre), scale.undo(sign * (centre + margin))
    distance = max(abs(limit - level), min_change * abs(level))
    return Expectation(level, level + sign * distance)


def _fit(values: Floats, tests: int) -> Fit:
    # A false step would lend the check a false level, so it too is corrected for their number.
    fit = fit_levels(values, alpha=0.004 / tests)
    rises = np.diff(fit.means) > 0
    if sum(a != b for a, b in pairwise(rises)) >= 3:
        # Levels that keep coming and going are the machine's noise.
        return Fit(values, [np.concatenate(fit.levels)])
    return fit


def _reference(fit: Fit) -> Floats:
    """The best level that held lately. A brief one that is over was luck, and does not count."""
    lately = [level for level in fit.levels if level[-1] >= len(fit.values) - SETTLED]
    lasting = [
        level
        for level in lately
        if len(level) >= MIN_HISTORY or level is fit.levels[0] or level is fit.levels[-1]
    ]
    return min((fit.values[level] for level in lasting or fit.levels[-1:]), key=np.mean)
