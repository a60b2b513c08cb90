"""Caveats on calls whose timing may not hold the work that was meant."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from benchctl.analysis.case import CaseView
from benchctl.model.results import Caveat
from benchctl.model.trials import Timing
from benchctl.text import format_quantity

#: An arm may only look its answer up if it is so many times quicker than the baseline,
QUICKER = 5
#: and its first call took this long, which a cold start alone does not explain.
NOTICEABLE = 20e-6
#: A first call within these multiples of the baseline's cost did the baseline's work, once.
SAME_WORK = (0.6, 3.0)
#: A first call stands out if its lines, over a later one's, are so many times the baseline's.
MORE_LINES = 1.2
#: Another type of result is worth a word from this gain, and a hollow one a doubt from that.
SUSPECT_GAIN, HOLLOW_GAIN = 2, 5
UNFINISHED = {
    "coroutines": "A coroutine was made and never awaited, so its work was not done.",
    "tasks": "Its calls leave asyncio tasks or timers behind, whose work was not timed.",
    "threads": "Other threads were still at work after its last call, and that was not timed.",
    "processes": "Child processes were still at work after its last call, and that was not timed.",
}


@dataclass(frozen=True)
class Calls:
    """What the timing engine saw of one operation of one arm."""

    arm: str
    short: list[Timing]
    sustained: list[Timing]

    @property
    def first(self) -> float:
        return float(np.median([timing.first_call for timing in self.short]))

    @property
    def later(self) -> float:
        return float(np.median([timing.seconds / timing.calls for timing in self.short]))

    @property
    def line_ratio(self) -> float | None:
        """The lines that its first call ran, over those of a later one; None if not counted."""
        counted = [t.first_lines / max(1, t.later_lines) for t in self.sustained if t.first_lines]
        return min(counted, default=None)

    @property
    def unfinished(self) -> str | None:
        kinds = [timing.unfinished for timing in self.sustained if timing.unfinished]
        return kinds[0] if len(kinds) > len(self.sustained) / 3 else None


def call_caveats(case: CaseView, stretches: CaseView) -> Iterator[Caveat]:
    """The likeliest flaw of each operation, unless the spec says that it is `intended`."""

    def calls(arm: str, metric: str) -> Calls:
        return Calls(arm, case.timings(arm, metric), stretches.timings(arm, metric))

    for arm, trials in case.trials.items():
        for metric in trials[0].header.timings if trials else ():
            own, baseline = calls(arm, metric), calls(case.baseline, metric)
            baseline = baseline if baseline.short else own
            is_shared = all(calls(other, metric).unfinished for other in case.arms)
            caveat = (
                _lazy(case, own)
                or _unfinished(case, own, is_shared and len(case.arms) > 1)
                or _cache_hits(case, own, baseline)
                or _other_result(case, own, baseline)
                or _first_call(case, own, baseline)
            )
            if caveat and caveat.code not in (case.params[arm].get("intended") or ()):
                yield caveat


def hot_only() -> Caveat:
    """Tells a spec that asks for short blocks alone what they leave out."""
    return Caveat(
        code="hot-only",
        message="These are hot figures: they leave out garbage collection, rare or growing "
        "costs, and what arms that share a process do to each other.",
        remedy="For what a program would pay, set `trim: 0`, and leave out any `gc: false`.",
    )


def _lazy(case: CaseView, own: Calls) -> Caveat | None:
    lazy = next((timing.lazy for timing in own.short if timing.lazy), None)
    if lazy is None:
        return None
    return case.caveat(
        "lazy-call",
        f"The call returns a lazy {lazy}, so only making that was timed, not its work.",
        "Time a function that consumes it, as with list(). If making it is all that "
        "you mean to time, set `intended: [lazy-call]`.",
        own.arm,
        doubt="only making a lazy result was timed",
    )


def _unfinished(case: CaseView, own: Calls, is_shared: bool) -> Caveat | None:
    """What all arms leave running may be a library's own, and is no ground for doubt."""
    if own.unfinished not in UNFINISHED:
        return None
    return case.caveat(
        "unfinished-work",
        UNFINISHED[own.unfinished],
        "Time a function that waits for that work. If handing it over is all that you mean to "
        "time, set `intended: [unfinished-work]`.",
        own.arm,
        doubt=None if is_shared else "it leaves work unfinished",
    )


def _cache_hits(case: CaseView, own: Calls, baseline: Calls) -> Caveat | None:
    was_seen = sum(timing.cached for timing in own.short) > len(own.short) / 3
    least, most = (share * baseline.later for share in SAME_WORK)
    worked_once = own.later * QUICKER < baseline.later and max(NOTICEABLE, least) < own.first < most
    # A cold first call can match a slower baseline by chance, and a scenario may know that it did.
    is_suspect = worked_once and own.line_ratio != 1 and not case.notes(own.arm).get("uncached")
    if not (was_seen or is_suspect):
        return None
    return case.caveat(
        "cache-hits",
        f"{_first_and_later(own)}: they only find its result in a cache.",
        "Give each call another input, or clear the cache in a `setup` with `fresh: true`. "
        "If hits are what you mean to time, set `intended: [cache-hits]`.",
        own.arm,
        doubt="only a cache's hits were timed",
    )


def _other_result(case: CaseView, own: Calls, baseline: Calls) -> Caveat | None:
    ours, theirs = own.short[0], baseline.short[0]
    if ours.returns == theirs.returns or own.later * SUSPECT_GAIN > baseline.later:
        return None
    is_hollow = ours.hollow and not theirs.hollow and own.later * HOLLOW_GAIN < baseline.later
    return case.caveat(
        "result-differs",
        f"It returns {ours.returns} where {baseline.arm} returns {theirs.returns}, "
        "so it may be quicker because it does less.",
        "Check that it does the same work. If it does, set `intended: [result-differs]`.",
        own.arm,
        doubt=f"it returns {ours.returns}, not {theirs.returns}" if is_hollow else None,
    )


def _first_call(case: CaseView, own: Calls, baseline: Calls) -> Caveat | None:
    if (own.line_ratio or 1) < MORE_LINES * (baseline.line_ratio or 1):
        return None
    return case.caveat(
        "first-call",
        f"{_first_and_later(own)}, and it ran code that they skip. If a new input would run that "
        "too, as with a cache, these figures leave it out.",
        "Give each call another input, by a `setup` with `fresh: true`. "
        "If it is a one-off cost, set `intended: [first-call]`.",
        own.arm,
        size=own.first,
    )


def _first_and_later(calls: Calls) -> str:
    first, later = (format_quantity(seconds, "s", 2) for seconds in (calls.first, calls.later))
    return f"The first call took {first} and later ones {later}"
