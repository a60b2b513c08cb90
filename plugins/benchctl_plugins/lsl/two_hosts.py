"""What a stream between two hosts adds to a result: its clocks, and doubts about its link."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np
from pydantic import BaseModel, ValidationError

from benchctl import (
    BenchmarkView,
    CaseView,
    Caveat,
    Link,
    Quantity,
    Table,
    TrialData,
    format_quantity,
)

#: For each value of `link`: its name, and the kind of link that it means.
MEANT = {"ethernet": ("Ethernet", "wired"), "wifi": ("WiFi", "wireless")}
#: One way is implausible beyond this many round trips, plus the slack and the work at both ends.
ROUND_TRIPS, SLACK = 10, 0.002
#: Seconds to make, push and pull one sample of a chunk, on a slow machine.
PER_SAMPLE = 1e-4


class Clock(BaseModel):
    """The note that a trial leaves if its roles had different clocks."""

    offset: float
    drift: tuple[float, float] | None
    uncertainty: float
    round_trip: float


def link_of(case: CaseView, arm: str) -> Link | None:
    """Arms may name different addresses, and so use different links."""
    used = case.notes(arm).get("addresses")
    return next((link for link in case.links if list(link.addresses or ()) == used), None)


def wrong_link(case: CaseView) -> Iterator[Caveat]:
    wrong = {}
    for arm in case.arms:
        link, meant = link_of(case, arm), MEANT.get(case.params[arm]["link"])
        if meant and link and link.kind in ("wired", "wireless") and link.kind != meant[1]:
            ends = " to ".join(link.addresses or ())
            wrong[arm] = (
                f"This is meant for {meant[0]}, but it went over a {link.kind} link ({ends}).",
                f"Name a host's {meant[0]} address or interface with --set address=ADDRESS. If "
                "both links are on one network, disconnect the other.",
            )
    if len(wrong) == len(case.arms) and len(set(wrong.values())) == 1:
        yield case.caveat("wrong-link", *wrong[case.baseline])
    else:
        yield from (case.caveat("wrong-link", *texts, arm) for arm, texts in wrong.items())


def implausible_latency(case: CaseView, arm: str) -> Iterator[Caveat]:
    trials = [trial for trial in case.trials[arm] if "latency" in trial.series]
    of_all = f"of {len(case.trials[arm])} trials"
    if negative := [low for trial in trials if (low := _impossibly_low(trial)) is not None]:
        yield case.caveat(
            "implausible-latency",
            f"Samples seem to arrive before they are made ({_seconds(min(negative))}) in "
            f"{len(negative)} {of_all}: the two clocks were not aligned well enough.",
            "Keep both hosts awake and the link free of other traffic. If one direction is "
            "slower than the other, trust only differences between arms.",
            arm,
            size=-min(negative),
        )
    chunk = case.params[arm]["chunk"]
    if slow := [found for trial in trials if (found := _far_beyond_round_trip(trial, chunk))]:
        latency, round_trip = max(slow)
        yield case.caveat(
            "implausible-latency",
            f"Latency is {_seconds(latency)} on a link whose round trip is {_seconds(round_trip)}, "
            f"in {len(slow)} {of_all}: something other than the link holds the samples up.",
            "Look for a busy host, a queue (lower rate), or WiFi power saving "
            "(iw dev wlan0 set power_save off).",
            arm,
            size=latency,
        )


def clock_table(benchmark: BenchmarkView) -> Iterator[Table]:
    rows: list[list[str | Quantity | None]] = []
    for case in benchmark.cases:
        for arm in case.arms:
            if clocks := [clock for trial in case.trials[arm] if (clock := _clock(trial))]:
                drifts = [clock.drift for clock in clocks if clock.drift is not None]
                link = link_of(case, arm)
                rows.append(
                    [
                        f"{case.label} {arm}".strip(),
                        link.kind if link else "unknown",
                        _mean_seconds([clock.round_trip for clock in clocks]),
                        Quantity(value=clocks[0].offset, unit="s"),
                        _parts_per_million(*np.mean(drifts, axis=0)) if drifts else None,
                        _mean_seconds([clock.uncertainty for clock in clocks]),
                    ]
                )
    if rows:
        yield Table(
            title="Clock correction",
            columns=["arm", "link", "round trip", "offset", "drift", "uncertainty"],
            rows=rows,
            note="Latency is corrected for the offset and drift of the two clocks. If the link is "
            "slower one way, that is wrong by up to the uncertainty, which latency's interval "
            "includes. An error that arms share cancels in their difference.",
        )


def _impossibly_low(trial: TrialData) -> float | None:
    latency = trial.series["latency"]
    lowest, median = np.percentile(latency.values, [1, 50])
    return float(lowest) if median < 0 or lowest < -(latency.traits.uncertainty or 0) else None


def explained_latency(trial: TrialData, chunk: int) -> float:
    """The most that the link and the work at both ends could explain."""
    clock = _clock(trial)
    each = _median(trial, "seal_time") + _median(trial, "open_time") + PER_SAMPLE
    work = _median(trial, "push_time") + chunk * each
    return ROUND_TRIPS * (clock.round_trip if clock else 0.0) + SLACK + 2 * work


def _far_beyond_round_trip(trial: TrialData, chunk: int) -> tuple[float, float] | None:
    clock, latency = _clock(trial), _median(trial, "latency")
    is_beyond = latency > explained_latency(trial, chunk)
    return (latency, clock.round_trip) if clock and is_beyond else None


def _median(trial: TrialData, metric: str) -> float:
    return float(np.median(trial.series[metric].values)) if metric in trial.series else 0.0


def _clock(trial: TrialData) -> Clock | None:
    with suppress(ValidationError):
        return Clock.model_validate(trial.header.notes.get("clock"))
    return None


def _mean_seconds(values: list[float]) -> Quantity:
    return Quantity(value=float(np.mean(values)), unit="s")


def _parts_per_million(value: float, error: float) -> str:
    digits = 1 if error < 1e-5 else 0
    if error < 1e-6:
        digits = 2
    return f"{value * 1e6:+.{digits}f} ± {error * 1e6:.{digits}f} ppm"


def _seconds(value: float) -> str:
    return format_quantity(value, "s")
