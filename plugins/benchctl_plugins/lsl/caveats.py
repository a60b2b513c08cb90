"""Reasons to doubt a stream's numbers."""

from collections.abc import Iterator

import numpy as np

from benchctl import BenchmarkView, CaseView, Caveat, format_quantity
from benchctl_plugins.lsl.two_hosts import MEANT, implausible_latency, wrong_link

RATE_TOLERANCE = 0.005


def review(benchmark: BenchmarkView) -> Iterator[Caveat]:
    for case in benchmark.cases:
        yield from same_host(case)
        yield from wrong_link(case)
        for arm in case.arms:
            yield from implausible_latency(case, arm)
            yield from backlog(case, arm)
            yield from off_rate(case, arm)
            yield from rejected(case, arm)


def same_host(case: CaseView) -> Iterator[Caveat]:
    meant = MEANT.get(case.params[case.baseline]["link"])
    if meant and any(link.kind == "loopback" for link in case.links):
        yield Caveat(
            code="same-host",
            message=f"This is meant for {meant[0]}, but it ran over loopback on one machine.",
            remedy="Put the inlet on the other machine: --target inlet=ssh://HOST",
        )


def backlog(case: CaseView, arm: str) -> Iterator[Caveat]:
    """A queue that builds up delivers everything, ever later."""
    period = case.params[arm]["chunk"] / case.params[arm]["rate"]
    growths = []
    for series in case.series(arm, "latency"):
        if len(series.values) >= 30:
            start, middle, end = (np.median(third) for third in np.array_split(series.values, 3))
            if start < middle < end and end - start > max(period, 0.5 * abs(start)):
                growths.append(float(end - start))
    if growths:
        yield case.caveat(
            "backlog",
            f"Latency grew by up to {format_quantity(max(growths), 's')} during {len(growths)} of "
            f"{len(case.trials[arm])} trials: samples queue up, so it depends on the duration.",
            "Lower rate or channels, or raise chunk.",
            arm,
        )


def off_rate(case: CaseView, arm: str) -> Iterator[Caveat]:
    wanted = case.params[arm]["rate"]
    missed = [r for r in case.repeats(arm, "rate") if abs(r / wanted - 1) > RATE_TOLERANCE]
    if missed:
        furthest = max(missed, key=lambda rate: abs(rate - wanted))
        yield case.caveat(
            "off-rate",
            f"The outlet missed its {format_quantity(wanted, '1/s')} in {len(missed)} of "
            f"{len(case.trials[arm])} trials, sending at {format_quantity(furthest, '1/s')}.",
            "Lower rate, raise chunk, or close what else is running.",
            arm,
        )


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
        )
