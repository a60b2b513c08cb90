"""Splits a sequence of values into levels. Pure statistics.

The best partition proposes where the level changes. It takes the noise as known, which in a short
history it is not, so each proposal must then pass a t-test against the noise that the levels leave.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from benchctl.analysis.stats import Floats
from benchctl.analysis.student import critical_t

from .model import MIN_CHANGE
from .partition import best_cuts

STEP_ALPHA = 0.02
SPIKE_ALPHA = 0.002
# Split points whose squared error is within this many variances of the best cannot be ruled out.
PLAUSIBLE = 6.0


@dataclass(frozen=True)
class Scale:
    """Noise is mostly proportional, so values are compared as logarithms where they have them."""

    logarithmic: bool

    @classmethod
    def of(cls, values: Sequence[float]) -> "Scale":
        return cls(all(value > 0 for value in values))

    def apply(self, values: Sequence[float]) -> Floats:
        array = np.asarray(values, dtype=np.float64)
        return np.log(array) if self.logarithmic else array

    def undo(self, value: float) -> float:
        return math.exp(min(value, 700)) if self.logarithmic else value


@dataclass(frozen=True)
class Fit:
    """Levels of `values`, each as the positions of its members. Spikes belong to none."""

    values: Floats
    levels: list[NDArray[np.intp]]

    @property
    def means(self) -> list[float]:
        return [float(self.values[level].mean()) for level in self.levels]

    @property
    def squares(self) -> float:
        return sum(float(self.values[level].var()) * len(level) for level in self.levels)

    @property
    def freedom(self) -> int:
        return sum(len(level) - 1 for level in self.levels)

    @property
    def noise(self) -> float:
        return max(math.sqrt(self.squares / max(self.freedom, 1)), resolution(self.values))


@dataclass(frozen=True)
class Shift:
    """A change of level. `at` is the first position after it, to within `earliest`..`latest`."""

    at: int
    earliest: int
    latest: int
    before: float
    after: float


def find_shifts(values: Sequence[float], min_change: float = MIN_CHANGE) -> list[Shift]:
    """Each lasting change of level that stands out from the noise and exceeds `min_change`."""
    scale = Scale.of(values)
    fit = fit_levels(scale.apply(values))
    shifts = []
    for (left, right), means in zip(pairwise(fit.levels), pairwise(fit.means), strict=True):
        before, after = map(scale.undo, means)
        if abs(after - before) > min_change * abs(before):
            shifts.append(Shift(int(right[0]), *_plausible_range(fit, left, right), before, after))
    return shifts


def fit_levels(values: Floats, alpha: float = STEP_ALPHA) -> Fit:
    """`alpha` bounds the chance of finding two levels in values that have one."""
    everything = np.arange(len(values))
    if len(values) < 4 or np.ptp(values) <= resolution(values):
        return Fit(values, [everything] if len(values) else [])
    spikes = [int(part[0]) for part in _propose(values, everything, 1) if len(part) == 1]
    # A rare spike would hide steps. Frequent ones are simply what the noise is like.
    allowed = min(len(values) // 10, max(2, len(values) // 15))
    fit = _confirmed(values, np.delete(everything, spikes if len(spikes) <= allowed else []), alpha)
    if not 0 < len(spikes) <= allowed:
        return fit
    real = [spike for spike in spikes if _stands_out(fit, spike)]
    return fit if real == spikes else _confirmed(values, np.delete(everything, real), alpha)


def resolution(values: Floats) -> float:
    """Differences below this are rounding. It stands in for the noise of an exact metric."""
    return max(float(np.abs(values).max()) * 1e-9, 1e-100)


def _propose(values: Floats, members: NDArray[np.intp], shortest: int) -> list[NDArray[np.intp]]:
    signal = values[members]
    jumps = np.abs(np.diff(signal))
    # Neighbours differ by noise alone, except across the few steps and spikes.
    usual = jumps[jumps <= 6 * np.median(jumps)]
    noise = max(math.sqrt(np.mean(usual**2) / 2), float(np.ptp(signal)) * 1e-5, resolution(values))
    penalty = (3 if shortest == 1 else 2.5) * math.log(len(signal))
    return np.split(members, best_cuts((signal - signal.mean()) / noise, penalty, shortest))


def _confirmed(values: Floats, members: NDArray[np.intp], alpha: float) -> Fit:
    """Joins the most alike pair of proposed levels, until all neighbours differ significantly."""
    levels = _propose(values, members, 2)
    while len(levels) > 1:
        fit = Fit(values, levels)
        sizes = np.array([len(level) for level in levels])
        t = np.abs(np.diff(fit.means)) / (fit.noise * np.sqrt(1 / sizes[1:] + 1 / sizes[:-1]))
        weakest = int(t.argmin())
        if t[weakest] > critical_t(1 - alpha / len(members), fit.freedom):
            break
        levels[weakest : weakest + 2] = [np.concatenate(levels[weakest : weakest + 2])]
    return Fit(values, levels)


def _stands_out(fit: Fit, spike: int) -> bool:
    limit = fit.noise * critical_t(1 - SPIKE_ALPHA / len(fit.values), fit.freedom)
    return all(
        abs(fit.values[spike] - mean) > limit * math.sqrt(1 + 1 / len(level))
        for level, mean in zip(fit.levels, fit.means, strict=True)
        if level[0] - 2 <= spike <= level[-1] + 2
    )


def _plausible_range(fit: Fit, left: NDArray[np.intp], right: NDArray[np.intp]) -> tuple[int, int]:
    members = np.concatenate([left, right])
    centred = fit.values[members] - fit.values[members].mean()
    sizes = np.arange(1, len(members))
    explained = np.cumsum(centred)[:-1] ** 2 * len(members) / (sizes * sizes[::-1])
    splits = sizes[explained >= explained[len(left) - 1] - PLAUSIBLE * fit.noise**2]
    return int(members[splits[0] - 1]) + 1, int(members[splits[-1]])
