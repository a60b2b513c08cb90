"""The fixed-versus-random test of dudect (Reparaz, Balasch and Verbauwhede, 2017).

The class is drawn at random call by call, so single calls may be compared here: what a process
adds to one class it adds to the other. Repeats are never pooled. Each has a fixed secret of its
own, and a leak that is positive for one secret and negative for the next would cancel.
"""

import math

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

#: Above this |t|, the classes differ.
LEAK = 10.0
#: Below this |t|, nothing was seen. Chance exceeds it in about one test in 150,000.
QUIET = 4.5
#: The share of calls that each test keeps. Slow calls are mostly interruptions.
CROPS = (1.0, 0.99, 0.95, 0.9, 0.75, 0.5)
# A leak whose expected |t| is this far above LEAK is found 19 times in 20.
_POWER_MARGIN = 1.645
_FEWEST = 10


def largest_t(fixed: Floats, random: Floats) -> float:
    """Welch's |t| on the crop where it is largest. NaN with too few times, or none that differ."""
    limits = np.quantile(np.concatenate([fixed, random]), CROPS)
    found = [_t(fixed[fixed <= limit], random[random <= limit]) for limit in limits]
    return max((t for t in found if t is not None), default=math.nan)


def _t(first: Floats, second: Floats) -> float | None:
    if min(len(first), len(second)) < _FEWEST:
        return None
    if np.ptp(first) == np.ptp(second) == 0:
        return None  # one tick of the clock each, whose variance would be rounding alone
    error = math.sqrt(first.var(ddof=1) / len(first) + second.var(ddof=1) / len(second))
    return abs(float(first.mean() - second.mean())) / error


def difference(fixed: Floats, random: Floats) -> float:
    """Fixed less random, as means without each class's slowest tenth: a median would snap to the
    clock's tick."""
    first, second = (np.sort(times)[: math.ceil(0.9 * len(times))] for times in (fixed, random))
    return float(first.mean() - second.mean())


def smallest_leak(fixed: Floats, random: Floats, clock_step: float) -> float:
    """The least constant delay of one class that `largest_t` would find, 19 times in 20.

    It is found by adding delays to the measured times, since a crop hides part of a delay and a
    formula from the standard error would promise too much.
    """
    chance = np.random.default_rng(0)
    noise = np.concatenate([fixed - np.median(fixed), random - np.median(random)])
    # Smeared over a tick, or any delay at all would split the calls that tie on one.
    times = chance.permutation(noise)[: len(fixed)] + chance.uniform(0, clock_step, len(fixed))

    def found(delay: float) -> bool:
        # Against a copy of itself, so that the t of this draw is the expected t.
        return largest_t(times + delay, times) > LEAK + _POWER_MARGIN

    high = 1e-10
    while not found(high):
        high *= 4
        if high > 100:
            return math.nan
    low = high / 4
    for _ in range(6):
        middle = math.sqrt(low * high)
        low, high = (low, middle) if found(middle) else (middle, high)
    return high
