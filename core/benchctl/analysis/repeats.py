"""From raw samples to one number per repeat, and from those to a value with its interval."""

import math
from collections.abc import Sequence

import numpy as np

from benchctl.analysis import stats
from benchctl.analysis.sequence import Inference
from benchctl.model.results import Counts, Interval, Samples
from benchctl.model.trials import Series


def summarise_repeat(series: Series | None, stat: str) -> float:
    """NaN where it cannot be computed."""
    if series is None:
        return math.nan
    if series.traits.reported is not None:
        value = getattr(series.traits.reported, "median" if stat == "p50" else stat, None)
    elif stat in ("mean", "proportion") and series.weights is not None:
        cut = int(len(series.values) * series.traits.trim)
        kept = np.argsort(series.values)[cut:-cut] if cut else slice(None)
        total = series.weights[kept].sum()
        value = float((series.values[kept] * series.weights[kept]).sum() / total) if total else None
    else:
        name = "mean" if stat == "proportion" else stat
        value = stats.statistic(stats.trimmed(series.values, series.traits.trim), name)
    return math.nan if value is None else value


def describe_samples(measured: Sequence[Series]) -> Samples:
    if len(measured) == 1 and measured[0].traits.reported is not None:
        return measured[0].traits.reported
    if all(series.traits.reported for series in measured):  # Summaries cannot be pooled.
        return Samples(n=sum(s.traits.reported.n for s in measured if s.traits.reported))
    return stats.summarize(np.concatenate([series.values for series in measured]))


def count(measured: Sequence[Series]) -> Counts | None:
    hits = total = 0
    for series in measured:
        if series.weights is None:
            return None
        hits += round(float((series.values * series.weights).sum()))
        total += round(float(series.weights.sum()))
    return Counts(hits=hits, total=total)


def estimate(
    values: stats.Floats, inference: Inference, *, exact: bool = False, counts: Counts | None = None
) -> tuple[float | None, Interval | None]:
    test = inference.test(stats.one_sample_t(values, inference.confidence))
    if test.estimate is None:
        return None, None
    if exact:
        return test.estimate, (float(np.nanmin(values)), float(np.nanmax(values)))
    if test.interval is None or counts is None:
        return test.estimate, test.interval
    # Equal repeats have no spread, yet few events prove little: take the wider of both views.
    binomial = inference.proportion(counts.hits, counts.total) or test.interval
    low, high = min(test.interval[0], binomial[0]), max(test.interval[1], binomial[1])
    return test.estimate, (max(0.0, low), min(1.0, high))


def widen(
    interval: Interval | None, bound: tuple[float, float | None] | None, uncertainty: float | None
) -> Interval | None:
    """Adds the errors that repeating cannot reveal."""
    if interval is None or interval[0] is None or interval[1] is None:
        return interval
    low, high = interval[0] - (uncertainty or 0.0), interval[1] + (uncertainty or 0.0)
    if bound is None:
        return low, high
    return low * bound[0], None if bound[1] is None else high * bound[1]
