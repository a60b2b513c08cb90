"""Reasons to doubt a stream's numbers."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from benchctl import BenchmarkView, CaseView, Caveat, Series, TrialData, format_quantity
from benchctl_plugins.lsl.two_hosts import MEANT, explained_latency, implausible_latency, wrong_link

RATE_TOLERANCE = 0.005
#: Seconds by which the last push of a short stream may be late, though the rate is kept.
LATE_TICK = 0.005
#: Latency that neither the link nor the work explains is a queue beyond both of these.
STANDING_QUEUE, STANDING_PERIODS = 0.02, 3


def review(benchmark: BenchmarkView) -> Iterator[Caveat]:
    for case in benchmark.cases:
        yield from same_host(case)
        yield from wrong_link(case)
        for arm in case.arms:
            yield from implausible_latency(case, arm)
            yield from rejected(case, arm)


def overload(case: CaseView) -> Iterator[Caveat]:
    """An arm that is overloaded in most trials has no figure that could pass."""
    for arm in case.arms:
        yield from backlog(case, arm)
        yield from off_rate(case, arm)


def same_host(case: CaseView) -> Iterator[Caveat]:
    meant = MEANT.get(case.params[case.baseline]["link"])
    if meant and any(link.kind == "loopback" for link in case.links):
        yield Caveat(
            code="same-host",
            message=f"This is meant for {meant[0]}, but it ran over loopback on one machine.",
            remedy="Put the inlet on the other machine: --target inlet=ssh://HOST",
        )


def backlog(case: CaseView, arm: str) -> Iterator[Caveat]:
    """A queue delivers everything, but late. Turns would let it drain, so stretches are read."""
    trials = case.stretches.get(arm) or case.trials[arm]
    queues = [queue for trial in trials if (queue := _queue(trial, case.params[arm]))]
    if queues:
        yield case.caveat(
            "backlog",
            f"Samples queued for up to {format_quantity(max(queues), 's')} in {len(queues)} of "
            f"{len(trials)} trials, so latency depends on how long the stream has run.",
            "Lower rate or channels, or raise chunk.",
            arm,
            doubt="samples queue up" if len(queues) > len(trials) / 2 else None,
            size=max(queues),
        )


def _queue(trial: TrialData, params: Mapping[str, Any]) -> float:
    """The seconds that samples spent in a queue that grew, or that stood from the start."""
    latency = trial.series.get("latency")
    if latency is None or len(latency.values) < 30:
        return 0.0
    period = params["chunk"] / params["rate"]
    start, middle, end = (float(np.median(third)) for third in np.array_split(latency.values, 3))
    grew = start < middle < end and end - start > max(period, 0.5 * abs(start))
    waited = float(np.median(latency.values)) - explained_latency(trial, params["chunk"])
    stood = waited > max(STANDING_QUEUE, STANDING_PERIODS * period)
    return max(end - start if grew else 0.0, waited if stood else 0.0)


def off_rate(case: CaseView, arm: str) -> Iterator[Caveat]:
    wanted, rates = case.params[arm]["rate"], case.series(arm, "rate")
    missed = [float(rate.values[0]) for rate in rates if _misses(rate, wanted)]
    if missed:
        furthest = max(missed, key=lambda rate: abs(rate - wanted))
        yield case.caveat(
            "off-rate",
            f"The outlet missed its {format_quantity(wanted, '1/s')} in {len(missed)} of "
            f"{len(case.trials[arm])} trials, sending at {format_quantity(furthest, '1/s')}.",
            "Lower rate, raise chunk, or close what else is running.",
            arm,
            doubt="the outlet cannot keep its rate" if len(missed) > len(rates) / 2 else None,
            size=abs(furthest / wanted - 1),
        )


def _misses(rate: Series, wanted: float) -> bool:
    seconds = math.inf if rate.weights is None else float(rate.weights[0])
    return bool(abs(rate.values[0] / wanted - 1) > max(RATE_TOLERANCE, LATE_TICK / seconds))


def rejected(case: CaseView, arm: str) -> Iterator[Caveat]:
    counts = {
        kind: sum(trial.header.notes.get(kind, 0) for trial in case.trials[arm])
        for kind in ("corrupt", "replayed")
    }
    if any(counts.values()):
        yield case.caveat(
            "rejected-samples",
            f"The inlet rejected {counts['corrupt']} corrupt and {counts['replayed']} replayed "
            "samples, which do not count as delivered.",
            "Check the link, and any liblsl build of your own.",
            arm,
            size=sum(counts.values()),
        )
