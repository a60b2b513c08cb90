"""What the user's repository adds to a history: the order of its commits, and how to bisect."""

import shlex
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import pairwise

from benchctl.errors import UsageError
from benchctl.installing import quote
from benchctl.model.plan import Plan
from benchctl.revisions.repository import Repository
from benchctl.store import Store

from .model import History, HistorySeries, RunEntry, Step

#: Of a longer history, the order of older commits is not checked.
MOST_COMMITS = 50_000


def with_commits_checked(history: History, store: Store) -> History:
    """Warns of runs whose commits go backwards, and gives steps their `bisect` command."""

    @cache
    def origin(name: str) -> tuple[Plan, Repository | None] | None:
        with suppress(UsageError):
            plan = store.open(next(run for run in history.newest if run.name == name)).plan
            with suppress(UsageError):
                return (plan, Repository.holding(plan.folder)) if plan.command else None
            return plan, None
        return None

    def with_command(series: HistorySeries, step: Step) -> Step:
        older, newer = step.previous.commit, step.latest.commit
        if not (older and newer and older != newer and (found := origin(series.name))):
            return step
        plan, repository = found
        count = repository.count(f"{older}..{newer}") if repository else None
        if count is not None and count < 2:
            return replace(step, commits=count)
        span = f"{older[:10]}..{newer[:10]}"
        return replace(step, commits=count, bisect=_command(plan, span, series.benchmark))

    def checked(series: HistorySeries) -> HistorySeries:
        overhead = series.overhead and replace(
            series.overhead, steps=tuple(with_command(series, s) for s in series.overhead.steps)
        )
        steps = tuple(with_command(series, step) for step in series.steps)
        return replace(series, steps=steps, overhead=overhead)

    warnings = []
    for name in dict.fromkeys(series.name for series in history.series):
        courses = {
            tuple(point.run for point in series.points if point.run.commit)
            for series in history.series
            if series.name == name
        }
        pairs = {(a, b) for runs in courses for a, b in pairwise(runs) if a.commit != b.commit}
        if pairs and (found := origin(name)) and found[1]:
            warnings += _backwards(sorted(pairs, key=lambda pair: pair[1].order), found[1])
    all_series = tuple(map(checked, history.series))
    return replace(history, series=all_series, warnings=(*history.warnings, *warnings))


def _command(plan: Plan, span: str, benchmark: str) -> str | None:
    if plan.is_one_line:
        return None
    spec, *given = shlex.split(plan.command or "")[2:]
    kept = [word for pair in pairwise(given) if pair[0] in ("--target", "--set") for word in pair]
    only = ["--only", benchmark] if len(plan.benchmarks) > 1 else []
    return quote("benchctl", "bisect", spec, span, *only, *kept)


def _backwards(pairs: list[tuple[RunEntry, RunEntry]], repository: Repository) -> list[str]:
    """One warning, if a later run has measured an ancestor of what the run before it did."""
    commits = {str(run.commit) for pair in pairs for run in pair}
    listed = repository.newest_first(sorted(filter(str.isalnum, commits)), MOST_COMMITS)
    age = {commit: at for at, commit in enumerate(listed) if commit in commits}
    for earlier, later in pairs:
        newer, older = str(earlier.commit), str(later.commit)
        if age.get(older, -1) > age.get(newer, len(listed)) and repository.is_ancestor(
            older, newer
        ):
            return [
                f"the commits of {later.name} go backwards: the run {later.id} measured "
                f"{older[:10]}, an ancestor of {newer[:10]} in the run before, so a step there "
                "reads the wrong way round. Use `benchctl backfill` to measure past commits."
            ]
    return []
