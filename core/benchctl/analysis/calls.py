"""Caveats on calls whose timing may not hold the work that was meant."""

from collections.abc import Iterator

import numpy as np

from benchctl.analysis.case import CaseView
from benchctl.model.results import Caveat
from benchctl.text import format_quantity

#: An arm may only look its answer up if it is so many times quicker than the baseline,
QUICKER = 5
#: and its first call took this long, which a cold start alone does not explain.
NOTICEABLE = 20e-6
#: A first call within these multiples of the baseline's cost did the baseline's work, once.
SAME_WORK = (0.6, 3.0)


def call_caveats(case: CaseView) -> Iterator[Caveat]:
    """Lazy results and cache hits, unless the spec says that they are `intended`."""
    for arm, trials in case.trials.items():
        intended = case.params[arm].get("intended") or ()
        for metric in trials[0].header.timings if trials else ():
            lazy = next((t.lazy for t in case.timings(arm, metric) if t.lazy), None)
            if lazy and "lazy-call" not in intended:
                yield case.caveat(
                    "lazy-call",
                    f"The call returns a lazy {lazy}, so only making that was timed, not its work.",
                    "Time a function that consumes it, as with list(). If making it is all that "
                    "you mean to time, set `intended: [lazy-call]`.",
                    arm,
                    doubt="only making a lazy result was timed",
                )
            elif not lazy and "cache-hits" not in intended:
                yield from _cache_hits(case, arm, metric)


def hot_only() -> Caveat:
    """Tells a spec that asks for short blocks alone what they leave out."""
    return Caveat(
        code="hot-only",
        message="These are hot figures, as the spec asks: they leave out garbage collection, "
        "rare or growing costs, and what arms that share a process do to each other.",
        remedy="For what a program would pay, leave out `gc: false` and set `trim: 0`.",
    )


def _cache_hits(case: CaseView, arm: str, metric: str) -> Iterator[Caveat]:
    first, later = _first_and_later(case, arm, metric)
    timings = case.timings(arm, metric)
    is_certain = sum(timing.cached for timing in timings) > len(timings) / 3
    if not is_certain:
        if not case.timings(case.baseline, metric):
            return
        usual = _first_and_later(case, case.baseline, metric)[1]
        if later * QUICKER > usual or first < max(NOTICEABLE, SAME_WORK[0] * usual):
            return
        is_certain = first < SAME_WORK[1] * usual
    took = f"The first call took {format_quantity(first, 's', 2)}"
    took += f" and later ones {format_quantity(later, 's', 2)}"
    remedy = (
        "Give each call another input, or clear the cache in a `setup` with `fresh: true`. "
        "If hits are what you mean to time, set `intended: [cache-hits]`."
    )
    if is_certain:
        message = f"{took}: they only find its result in a cache."
        yield case.caveat(
            "cache-hits", message, remedy, arm, doubt="only a cache's hits were timed"
        )
    else:
        message = f"{took}. If it filled a cache with the answer, only hits were timed."
        yield case.caveat("first-call", message, remedy, arm)


def _first_and_later(case: CaseView, arm: str, metric: str) -> tuple[float, float]:
    timings = case.timings(arm, metric)
    first = np.median([timing.first_call for timing in timings])
    return float(first), float(np.median([timing.seconds / timing.calls for timing in timings]))
