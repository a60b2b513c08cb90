"""Applies the statistics to series: their steps, and the check of their newest runs."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from .expectation import expect
from .levels import find_shifts
from .model import (
    MIN_HISTORY,
    Check,
    FactChange,
    History,
    HistoryFinding,
    HistorySeries,
    Point,
    Step,
    relative_change,
)
from .reading import Facts


def with_steps(
    series: HistorySeries, facts: Mapping[str, Facts], min_change: float
) -> HistorySeries:
    """`facts` gives the environment of a run, by its id."""

    def steps(points: Sequence[Point]) -> tuple[Step, ...]:
        return tuple(
            Step(
                run=points[shift.at].run,
                previous=points[shift.earliest - 1].run,
                earliest=points[shift.earliest].run,
                latest=points[shift.latest].run,
                before=shift.before,
                after=shift.after,
                relative=relative_change(shift.before, shift.after),
                change="better"
                if (shift.after > shift.before) == (series.better == "higher")
                else "worse",
                accepted=any(point.accepted for point in points[shift.earliest :]),
                environment=_changes(
                    [facts[point.run.id] for point in points], shift.earliest - 1, shift.latest
                ),
            )
            for shift in find_shifts([point.value for point in points], min_change)
        )

    overhead = series.overhead and replace(series.overhead, steps=steps(series.overhead.points))
    return replace(series, steps=steps(series.points), overhead=overhead)


def _changes(runs: Sequence[Facts], before: int, after: int) -> tuple[FactChange, ...]:
    old, new = runs[before], runs[after]
    changed = [fact for fact in {**old, **new} if old.get(fact) != new.get(fact)]
    # A fact that changes all the time, such as a CI host's name, explains no particular step.
    times = Counter(f for a, b in pairwise(runs) for f in changed if a.get(f) != b.get(f))
    alike = defaultdict(list)
    for role, fact in changed:
        if times[role, fact] <= math.ceil(len(runs) / 4):
            alike[fact, repr(old.get((role, fact))), repr(new.get((role, fact)))].append(role)
    changes = []
    for (fact, _, _), roles in alike.items():
        everywhere = set(roles) == {role for role, other in {**old, **new} if other == fact}
        key = roles[0], fact
        changes.append(
            FactChange(fact, old.get(key), new.get(key), () if everywhere else (*roles,))
        )
    return tuple(changes)


def check_newest(history: History, overhead_only: bool, min_change: float) -> Check:
    newest = {run.id for run in history.newest}
    subjects = [
        (series, of_overhead, points)
        for series in history.series
        for of_overhead, points in [
            (False, () if overhead_only else series.points),
            (True, series.overhead.points if series.overhead else ()),
        ]
        if points and points[-1].run.id in newest
    ]
    tests = sum(len(points) > MIN_HISTORY for _, _, points in subjects)
    return Check(tuple(_finding(*subject, tests, min_change) for subject in subjects))


def _finding(
    series: HistorySeries, of_overhead: bool, points: Sequence[Point], tests: int, min_change: float
) -> HistoryFinding:
    newest = points[-1]
    finding = HistoryFinding(series, of_overhead, newest, "too-short", len(points) - 1)
    if newest.accepted:
        return replace(finding, outcome="accepted")
    higher_is_better = series.better == "higher"
    expectation = expect(
        [point.value for point in points],
        higher_is_better=higher_is_better,
        tests=tests,
        accepted=max((place for place, point in enumerate(points) if point.accepted), default=0),
        min_change=min_change,
    )
    if expectation is None:
        return finding
    limit = expectation.limit
    worse = newest.value < limit if higher_is_better else newest.value > limit
    return replace(
        finding, outcome="regression" if worse else "ok", expected=expectation.level, limit=limit
    )
