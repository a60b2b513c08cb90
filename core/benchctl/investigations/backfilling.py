"""Adds past commits to a spec's history, each measured beside one fixed revision."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from benchctl.errors import UsageError
from benchctl.history import list_runs
from benchctl.investigations.ranges import CommitRange
from benchctl.model.events import Listener
from benchctl.model.plan import Plan
from benchctl.model.results import Result
from benchctl.model.revisions import BASE, CHANGE, Revision
from benchctl.model.stopping import USUAL_REPEATS, StoppingRule
from benchctl.planning.options import Options
from benchctl.planning.project import with_commits
from benchctl.plugins.registry import Registry
from benchctl.running.execution import Execution, registry_for
from benchctl.store import Run, Store, as_store


@dataclass(frozen=True)
class Backfilled:
    """What a backfill did."""

    #: The fixed revision.
    anchor: Revision
    #: Those of the commits that it measured or tried to, in their order.
    results: list[Result]
    #: The commits that the store had already.
    stored: list[str]


def backfill(
    spec: str | Path,
    span: str,
    options: Options | None = None,
    *,
    every: int = 1,
    jobs: int = 1,
    store: Store | str | Path | None = None,
    registry: Registry | None = None,
    listeners: Sequence[Listener] = (),
    on_result: Callable[[Result], None] = lambda _: None,
) -> Backfilled:
    """Stores a run for every so many commits of `A..B`, the newest among them.

    The fixed revision is `options.against`, or else that of the spec's earlier backfills, or B.
    """
    options, store = options or Options(), as_store(store)
    registry = registry or Registry.installed()
    commit_range = CommitRange.of(spec, span, options, registry)
    plan, repository = commit_range.plan, commit_range.repository
    registry_for(plan, registry, jobs)
    for at, benchmark in enumerate(plan.benchmarks):
        if benchmark.resolution:  # a history needs each value, not only whether it has changed
            rule = StoppingRule(USUAL_REPEATS, benchmark.time_limit)
            plan.benchmarks[at] = benchmark.with_stopping(rule)
    earlier = list(_earlier_runs(store, plan))
    anchors = [_commit(run, BASE) for run in reversed(earlier)]
    if options.against:
        anchor_id = repository.resolve(options.against)
    else:
        at_hand = (commit for commit in dict.fromkeys(anchors) if repository.count(commit))
        anchor_id = next(at_hand, commit_range.commits[-1].commit)
    [anchor] = repository.describe([anchor_id])
    runs = {_commit(run, CHANGE): run for run in earlier if _commit(run, BASE) == anchor_id}
    filler = _Filler(plan, anchor, runs, store, registry, listeners, on_result)
    depth = repository.count(commit_range.commits[0].commit) or 0
    numbered = list(enumerate(_dated_in_order(commit_range.commits), depth))[1:]
    chosen = numbered[::-every][::-1]
    done = [r.commit for _, r in chosen if r.commit in runs and runs[r.commit].status == "complete"]
    wanted = [(at, revision) for at, revision in chosen if revision.commit not in done]
    return Backfilled(anchor, filler.measure_all(wanted, jobs), done)


@dataclass
class _Filler:
    """Measures commits against the anchor, as many at once as it has jobs."""

    plan: Plan
    anchor: Revision
    #: By commit, the runs that were begun before.
    runs: dict[str, Run]
    store: Store
    registry: Registry
    listeners: Sequence[Listener]
    on_result: Callable[[Result], None]
    _executions: list[Execution] = field(default_factory=list)
    _stopping: bool = False

    def measure_all(self, commits: list[tuple[int, Revision]], jobs: int) -> list[Result]:
        with ThreadPoolExecutor(jobs) as pool:
            futures = [pool.submit(self._measure, *numbered) for numbered in commits]
            try:
                for future in futures:
                    while not wait(
                        [future], 1
                    ).done:  # an endless wait is deaf to Ctrl-C on Windows
                        pass
                    future.result()
            except BaseException:
                self._stopping = True
                for execution in self._executions:
                    execution.cancel()
                raise
        return [result for future in futures if (result := future.result())]

    def _measure(self, depth: int, revision: Revision) -> Result | None:
        if self._stopping:
            return None
        if run := self.runs.get(revision.commit):
            execution = Execution.resume(run, self.registry, listeners=self.listeners)
        else:
            plan = with_commits(self.plan, {BASE: self.anchor, CHANGE: revision}, "backfill")
            assert plan.project
            plan.project.depth = depth
            execution = Execution.start(plan, self.store, self.registry, listeners=self.listeners)
        self._executions.append(execution)
        if self._stopping:
            execution.cancel()
        result = execution.finish()
        self._executions.remove(execution)
        if not self._stopping:
            self.on_result(result)
        # Where the fault is not this commit's, every other commit would meet it too.
        is_unreached = bool(result.problems) and not result.environment
        self._stopping |= is_unreached or (
            not result.results and any(p.arm == BASE for p in result.problems)
        )
        return result


def _earlier_runs(store: Store, plan: Plan) -> Iterator[Run]:
    """The backfilled runs that measured the same things, in the same places."""
    for entry in list_runs(store):
        if (entry.name, entry.purpose, entry.quick) == (plan.name, "backfill", plan.quick):
            with suppress(UsageError):
                run = store.open(entry)
                if _subjects(run.plan) == _subjects(plan) and run.status != "running":
                    yield run


def _subjects(plan: Plan) -> list[object]:
    assert plan.project
    recipe = plan.project.model_dump(include={"build", "python_path", "package", "overlay"})
    benchmarks = [
        (b.name, b.targets, [case.params for case in b.templates or b.cases])
        for b in plan.benchmarks
    ]
    return [recipe, benchmarks]


def _commit(run: Run, arm: str) -> str:
    assert run.plan.project
    return run.plan.project.revisions[arm].commit


def _dated_in_order(commits: list[Revision]) -> Iterator[Revision]:
    """A commit that claims to be older than its parent, as after a wrong clock, gets its date."""
    latest = commits[0].date
    for revision in commits:
        latest = max(latest, revision.date, key=datetime.fromisoformat)
        yield revision.model_copy(update={"date": latest})
