"""Checks short blocks against sustained stretches, and says which of the two is the answer."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from benchctl.analysis import stats
from benchctl.analysis.case import CaseView
from benchctl.model.results import Caveat
from benchctl.model.stopping import FEWEST_REPEATS, TIME_LIMIT
from benchctl.model.trials import Timing
from benchctl.text import format_quantity

#: By how much, as a log, a sustained figure may differ and still agree with the short blocks.
RATIO_TOLERANCE, WIDEST_RATIO_TOLERANCE = 0.05, 0.15
#: A value alone also moves with the machine's speed, so only a gross difference counts.
VALUE_TOLERANCE, THREADED_VALUE_TOLERANCE = 0.8, 0.25
#: What a stretch sees within itself needs no such room: in one arm, and between two.
HIDDEN_TOLERANCE, HIDDEN_GAP_TOLERANCE = 0.15, 0.03
GROWTH_TOLERANCE = 0.1
#: Other threads that work for this share of the time are busy.
BUSY = 0.1
#: A difference that is neither gone nor firm after so many stretches is decided as it stands.
MOST_CHECKS = 8

#: `open` needs another stretch. With `overruled`, the stretches are the answer.
Outcome = Literal["open", "agreed", "overruled"]


@dataclass(frozen=True)
class Discrepancy:
    """One way in which an arm's stretches may differ from its short blocks."""

    arm: str
    metric: str
    #: For each sustained repeat, as a log; zero if they agree.
    sizes: stats.Floats
    tolerance: float
    is_growth: bool = False

    @property
    def size(self) -> float:
        return abs(float(np.nanmean(self.sizes)))

    def outcome(self, count: int, *, final: bool) -> Outcome:
        """By its first `count` repeats."""
        test = stats.one_sample_t(self.sizes[:count])
        size = abs(test.estimate or 0.0)
        if size <= self.tolerance:
            return "agreed"
        p = test.p or 0.0  # repeats that are all equal have none
        if final:
            return "overruled" if p < 0.05 or size > 3 * self.tolerance else "agreed"
        return "overruled" if count >= FEWEST_REPEATS and p < 0.01 else "open"


class SustainedCheck:
    """The comparison of a case's short repeats with its sustained ones."""

    def __init__(self, short: CaseView, sustained: CaseView) -> None:
        self._short, self._sustained = short, sustained
        self._discrepancies = list(self._measure()) if sustained.count else []
        self.outcome = self._decide()

    def caveats(self) -> Iterator[Caveat]:
        case = self._sustained
        if self.outcome == "open":
            yield case.caveat(
                "unchecked",
                "The short blocks have not been checked against a sustained stretch.",
                "Let the run finish, or resume it.",
                doubt="the sustained check has not been made",
            )
        elif self.outcome == "agreed":
            yield from self._other_threads()
        else:
            firm = [d for d in self._discrepancies if self._is_firm(d)]
            firm.sort(key=lambda d: -d.size)
            yield from (self._growing(d) for d in firm if d.is_growth)
            if others := [d for d in firm if not d.is_growth]:
                yield self._overruling(others[0])

    def _decide(self) -> Outcome:
        """The first repeat that settles it does so for good."""
        seconds = 0.0
        for count, trials in enumerate(zip(*self._sustained.trials.values(), strict=True), 1):
            seconds += sum(trial.header.seconds for trial in trials)
            final = count >= MOST_CHECKS or (count >= FEWEST_REPEATS and seconds >= TIME_LIMIT)
            self._deciding = count, final
            outcomes = {d.outcome(count, final=final) for d in self._discrepancies}
            if "overruled" in outcomes:
                return "overruled"
            if "open" not in outcomes:
                return "agreed"
        return "open"

    def _is_firm(self, discrepancy: Discrepancy) -> bool:
        count, final = self._deciding
        then = discrepancy.outcome(count, final=final)
        now = discrepancy.outcome(self._sustained.count, final=True)
        return "overruled" in (then, now)

    def _measure(self) -> Iterator[Discrepancy]:
        short, sustained = self._short, self._sustained
        for arm in short.arms:
            for metric in sustained.trials[arm][0].header.timings:
                timings = sustained.timings(arm, metric)
                hidden, growth = _hidden(timings), np.array([t.growth for t in timings])
                busy = min(timing.busy_threads for timing in timings) > BUSY
                values = sustained.repeats(arm, metric) / np.nanmedian(short.repeats(arm, metric))
                tolerance = THREADED_VALUE_TOLERANCE if busy else VALUE_TOLERANCE
                tolerance += self._coldness(arm, metric)
                yield Discrepancy(arm, metric, logs(values), tolerance)
                yield Discrepancy(arm, metric, hidden, HIDDEN_TOLERANCE)
                if growth.mean() > 0:
                    yield Discrepancy(arm, metric, growth, GROWTH_TOLERANCE, is_growth=True)
                for other in short.compared_with(arm):
                    yield from self._between(arm, other, metric)

    def _between(self, arm: str, other: str, metric: str) -> Iterator[Discrepancy]:
        case, versus = self._sustained, self._short.compare(arm, other, metric)
        if not case.timings(other, metric) or versus is None or versus.relative is None:
            return
        expected = math.log1p(versus.relative)
        ratios = logs(case.repeats(arm, metric) / case.repeats(other, metric))
        tolerance = min(WIDEST_RATIO_TOLERANCE, RATIO_TOLERANCE + 0.1 * abs(expected))
        coldness = max(self._coldness(name, metric) for name in (arm, other))
        yield Discrepancy(arm, metric, ratios - expected, tolerance + coldness)
        gaps = _hidden(case.timings(arm, metric)) - _hidden(case.timings(other, metric))
        yield Discrepancy(arm, metric, gaps, HIDDEN_GAP_TOLERANCE + tolerance - RATIO_TOLERANCE)

    def _coldness(self, arm: str, metric: str) -> float:
        """A few calls that are timed singly find the clock itself cold. As a log of their time."""
        first = self._short.series(arm, metric)[0]
        if first.traits.batched or not first.traits.floor:
            return 0.0
        return math.log1p(first.traits.floor / max(first.traits.floor, np.median(first.values)))

    def _overruling(self, largest: Discrepancy) -> Caveat:
        case, arm, metric = self._sustained, largest.arm, largest.metric
        if arm == case.baseline and len(case.arms) > 1:
            arm = case.arms[1] if case.timings(case.arms[1], metric) else arm
        cause, explanation = self._cause(dict.fromkeys([arm, *case.compared_with(arm)]), metric)
        short, sustained = (figure(view, arm, metric) for view in (self._short, case))
        return case.caveat(
            cause,
            f"{explanation} Short blocks gave {short}, and sustained stretches {sustained}; "
            "the figures here are the sustained ones.",
            "Use these figures if your program makes this call again and again.",
            arm,
            size=largest.size,
        )

    def _cause(self, arms: dict[str, None], metric: str) -> tuple[str, str]:
        """The code and the sentence of whatever takes the largest share of one of these arms."""
        shares = [
            (weight * float(np.mean([getattr(t, field) for t in timings])), field, arm)
            for arm in arms
            if (timings := self._sustained.timings(arm, metric))
            # Threads and collections show as rare costs too.
            for field, weight in (("busy_threads", 2), ("collecting", 2), ("rare", 1))
        ]
        weighted, field, arm = max(shares)
        if weighted >= HIDDEN_GAP_TOLERANCE:
            if field == "busy_threads":
                return "background-thread", f"Another thread of {arm} works beside its calls."
            if field == "collecting":
                share = format_quantity(weighted / 2, "ratio", 2)
                return "collection", f"Garbage collection takes {share} of {arm}'s time."
            share = format_quantity(weighted, "ratio", 2)
            return "rare-cost", f"Rare, costly calls take {share} of {arm}'s time."
        if any(d.is_growth and self._is_firm(d) for d in self._discrepancies):
            return "sustained", "The cost depends on how many calls came before."
        return "arms-interfere", (
            "An arm costs something else when it runs on and on, alone in its process: the arms "
            "share state or caches, or the first calls are unlike the later ones."
        )

    def _growing(self, growth: Discrepancy) -> Caveat:
        timings = self._sustained.timings(growth.arm, growth.metric)
        calls = round(float(np.mean([timing.calls for timing in timings])))
        return self._sustained.caveat(
            "growing-cost",
            f"Its calls grew dearer all through a stretch of {calls:,}, by over "
            f"{math.expm1(growth.sizes.mean()):.0%}, so no one figure describes them.",
            "Find what piles up. If that is meant, time a fixed number of calls on fresh state, "
            "with `setup` and `fresh: true`.",
            growth.arm,
            doubt="the cost grows with every call",
            size=growth.size,
        )

    def _other_threads(self) -> Iterator[Caveat]:
        case = self._sustained
        timings = {arm: case.trials[arm][0].header.timings.values() for arm in case.arms}
        threads = {
            arm: max((t.threads + (t.busy_threads > BUSY) for t in own), default=0)
            for arm, own in timings.items()
        }
        for arm in (arm for arm in case.arms if threads[arm] > min(threads.values())):
            yield case.caveat(
                "background-thread",
                "It keeps a thread running that another arm does not. What that thread does on "
                "another core, or more rarely than once in a stretch, is not in these figures.",
                "Set `sustain` to several of that thread's periods.",
                arm,
            )


def _hidden(timings: list[Timing]) -> stats.Floats:
    """The log of the whole cost over that of the ordinary calls alone."""
    shares = np.array([max(timing.rare, timing.collecting) for timing in timings])
    return -logs(1 - np.minimum(shares, 1 - 1e-9))


def logs(values: stats.Floats) -> stats.Floats:
    """NaN where a value has none."""
    return np.log(np.where(values > 0, values, np.nan))


def figure(case: CaseView, arm: str, metric: str) -> str:
    """`9.7 µs (+321%)`"""
    row = case.row(arm, metric)
    if row is None or row.value is None:
        return "nothing"
    value = format_quantity(row.value, row.unit)
    if row.versus is None or row.versus.relative is None:
        return value
    return f"{value} ({row.versus.relative:+.0%})"
