"""What the host can tell of a stream from its own clock alone."""

from __future__ import annotations

import statistics
from collections.abc import Sequence

from benchctl_worker import Trial


def record_arrivals(trial: Trial, arrivals: Sequence[tuple[int, float]]) -> None:
    """Takes each sample's number and time of arrival, in order."""
    span = arrivals[-1][1] - arrivals[0][1]
    if span > 0:
        trial.record("throughput", (len(arrivals) - 1) / span, weights=span)
    # The gap around a lost sample is loss, not jitter.
    gaps = [
        later - earlier
        for (number, earlier), (following, later) in zip(arrivals, arrivals[1:])
        if following - number <= 1
    ]
    if len(gaps) > 1:
        trial.record("jitter", statistics.stdev(gaps))
