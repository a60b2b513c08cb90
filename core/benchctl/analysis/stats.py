"""Statistics over arrays, with no I/O.

Pass one value per repeat: samples from one process share that process's bias, so treating them
as independent gives intervals that are far too narrow.

What cannot be computed is None, never NaN and never "significant". Values that are not finite
(or beyond 1e100, whose squares might not be) are left out, with their partners where
data are paired.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from benchctl.analysis.student import critical_t, two_sided_p
from benchctl.model.results import Samples
from benchctl.model.stopping import CONFIDENCE

Floats = NDArray[np.float64]
Interval = tuple[float, float]

PERCENTILES = {"p50": 50, "p90": 90, "p95": 95, "p99": 99}
SPREADS = ("stdev", "cov")
_STATISTICS = ("median", "mean", "min", "max", *PERCENTILES, *SPREADS)
_LARGEST = 1e100


@dataclass(frozen=True)
class TTest:
    """An estimate with its t interval, and the two-sided test of its being zero."""

    estimate: float | None
    interval: Interval | None = None
    t: float | None = None
    p: float | None = None
    df: float | None = None
    #: The standard error of the estimate.
    error: float = field(default=0.0, compare=False)


def finite(values: ArrayLike) -> Floats:
    array = np.asarray(values, dtype=np.float64).ravel()
    usable = np.abs(array) <= _LARGEST
    return array if usable.all() else array[usable]


def trimmed(values: ArrayLike, share: float) -> Floats:
    """The values without the given share of each tail. The input is not altered."""
    if not 0 <= share < 0.5:
        raise ValueError(f"the share to trim from each tail must be from 0 to under 0.5: {share}")
    array = finite(values)
    cut = int(len(array) * share)
    return np.sort(array)[cut : len(array) - cut] if cut else array


def statistic(values: ArrayLike, name: str) -> float | None:
    """One of median, mean, min, max, p50, p90, p95, p99, stdev and cov."""
    if name not in _STATISTICS:
        raise ValueError(f"unknown statistic '{name}'; choose from {', '.join(_STATISTICS)}")
    array = finite(values)
    if not len(array):
        return None
    if name in PERCENTILES:
        return float(np.percentile(array, PERCENTILES[name]))
    if name in SPREADS:
        if len(array) < 2:
            return None
        stdev = _stdev(array)
        return stdev if name == "stdev" else _ratio(stdev, abs(_mean(array)))
    simple: dict[str, Callable[[Floats], Any]]
    simple = {"median": np.median, "mean": _mean, "min": np.min, "max": np.max}
    return float(simple[name](array))


def summarize(values: ArrayLike) -> Samples:
    array, names = finite(values), Samples.model_fields.keys() - {"n"}
    return Samples(n=len(array), **{name: statistic(array, name) for name in names})


def one_sample_t(values: ArrayLike, confidence: float = CONFIDENCE) -> TTest:
    """The mean and its interval."""
    array = finite(values)
    if len(array) < 2:
        return TTest(float(array[0]) if len(array) else None)
    error = _stdev(array) / math.sqrt(len(array))
    return _t_test(_mean(array), error, len(array) - 1, confidence)


def paired_t(baseline: ArrayLike, other: ArrayLike, confidence: float = CONFIDENCE) -> TTest:
    """The mean of `other - baseline`, pair by pair."""
    first, second = np.asarray(baseline, np.float64), np.asarray(other, np.float64)
    if first.shape != second.shape:
        raise ValueError(f"cannot pair {first.size} values with {second.size}")
    sizes = np.maximum(np.abs(first), np.abs(second))
    usable = sizes <= _LARGEST
    differences = second[usable] - first[usable]
    # 0.3 - 0.2 and 0.2 - 0.1 differ in their last bits. That spread would give a t of 1e15.
    if len(differences) and np.ptp(differences) <= 8 * np.spacing(sizes[usable].max()):
        differences = np.full_like(differences, np.median(differences))
    return one_sample_t(differences, confidence)


def welch_t(baseline: ArrayLike, other: ArrayLike, confidence: float = CONFIDENCE) -> TTest:
    """The difference of means, `other - baseline`, without assuming equal variances."""
    first, second = finite(baseline), finite(other)
    if not len(first) or not len(second):
        return TTest(None)
    difference = _mean(second) - _mean(first)
    if min(len(first), len(second)) < 2:
        return TTest(difference)
    errors = [_stdev(array) / math.sqrt(len(array)) for array in (first, second)]
    error = math.hypot(*errors)
    if not error:
        return _t_test(difference, 0.0, len(first) + len(second) - 2, confidence)
    shares = [(part / error) ** 2 for part in errors]
    df = 1 / (shares[0] ** 2 / (len(first) - 1) + shares[1] ** 2 / (len(second) - 1))
    return _t_test(difference, error, df, confidence)


def widened(test: TTest, below: float, above: float) -> TTest:
    """The test, given that for another reason the truth may lie so far from its estimate."""
    if test.estimate is None or test.interval is None:
        return test
    interval = (test.interval[0] - below, test.interval[1] + above)
    left = max(0.0, test.estimate - below, -test.estimate - above)
    if not (test.t and test.df):
        return replace(test, interval=interval)
    t = test.t * left / abs(test.estimate)
    return TTest(test.estimate, interval, t, two_sided_p(t, test.df), test.df)


def trend(values: ArrayLike, confidence: float = CONFIDENCE) -> TTest:
    """The least-squares slope of the values against their positions."""
    array = finite(values)
    if len(array) < 3:
        return TTest(None)
    kept = np.flatnonzero(np.abs(np.asarray(values, np.float64)) <= _LARGEST)
    positions = kept - kept.mean()
    centred, spread = array - _mean(array), float(positions @ positions)
    slope = float(positions @ centred) / spread
    residuals = centred - slope * positions
    error = math.sqrt(float(residuals @ residuals) / (len(array) - 2) / spread)
    return _t_test(slope, error, len(array) - 2, confidence)


def cohens_d(baseline: ArrayLike, other: ArrayLike) -> float | None:
    """The difference of means in pooled standard deviations."""
    first, second = finite(baseline), finite(other)
    if min(len(first), len(second)) < 2:
        return None
    squares = sum((len(array) - 1) * _stdev(array) ** 2 for array in (first, second))
    pooled = math.sqrt(squares / (len(first) + len(second) - 2))
    return _ratio(_mean(second) - _mean(first), pooled)


def proportion_interval(hits: int, total: int, confidence: float = CONFIDENCE) -> Interval | None:
    """The Clopper-Pearson interval, which stays honest at 0% and 100%."""
    if not 0 <= hits <= max(total, 0):
        raise ValueError(f"{hits} of {total} is not a proportion")
    if total <= 0:
        return None
    from scipy import special

    tail = _tail(confidence)
    low = special.betaincinv(hits, total - hits + 1, tail) if hits else 0.0
    high = special.betaincinv(hits + 1, total - hits, 1 - tail) if hits < total else 1.0
    return float(low), float(high)


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """Holm's correction for testing several things at once."""
    ranked = sorted((p, index) for index, p in enumerate(p_values) if p is not None and p >= 0)
    adjusted: list[float | None] = [None] * len(p_values)
    floor = 0.0
    for rank, (p, index) in enumerate(ranked):
        adjusted[index] = floor = max(floor, min(1.0, p * (len(ranked) - rank)))
    return adjusted


def _tail(confidence: float) -> float:
    if not 0 < confidence < 1:
        raise ValueError(f"confidence is a share such as 0.95, not {confidence}")
    return (1 - confidence) / 2


def _ratio(numerator: float, denominator: float) -> float | None:
    ratio = numerator / denominator if denominator else math.inf
    return ratio if math.isfinite(ratio) else None


def _mean(array: Floats) -> float:
    # Summing equal values can round, and rounding must not look like an effect.
    return float(array[0] if array.min() == array.max() else array.mean())


def _stdev(array: Floats) -> float:
    return 0.0 if array.min() == array.max() else float(array.std(ddof=1))


def _t_test(estimate: float, error: float, df: float, confidence: float) -> TTest:
    half = critical_t(1 - 2 * _tail(confidence), df) * error
    interval = (estimate - half, estimate + half)
    t = _ratio(estimate, error)
    p = None if t is None else two_sided_p(t, df)
    return TTest(estimate, interval, t, p, df, error)
