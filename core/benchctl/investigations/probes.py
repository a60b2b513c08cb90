"""The runs that a bisection takes. They are kept until it ends, so that it can be resumed."""

import hashlib
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from benchctl.errors import MeasureError
from benchctl.model.events import Listener
from benchctl.model.plan import Plan, PlannedBenchmark
from benchctl.model.results import Result
from benchctl.model.revisions import BASE, CHANGE, MIDDLE, Revision
from benchctl.model.stopping import MOST_REPEATS, TIME_LIMIT, USUAL_REPEATS, StoppingRule
from benchctl.planning.project import with_commits
from benchctl.plugins.registry import Registry, planned_scenarios
from benchctl.running.execution import Execution
from benchctl.store import Run, Store, files


@dataclass(frozen=True)
class CaseMetric:
    """One metric of one case, whose steps are looked for."""

    benchmark: str
    case_label: str
    metric: str


class Unmeasurable(MeasureError):
    """A commit does not build, or does not run."""

    commit: str


class Probes:
    """Compares commits. A comparison that was made before an interruption is not made again."""

    def __init__(
        self, plan: Plan, store: Store, registry: Registry, listeners: Sequence[Listener]
    ) -> None:
        self._plan, self._registry, self._listeners = plan, registry, listeners
        self._store = store
        self._own = Store(store.folder / "bisections" / _fingerprint(plan, registry))
        self._runs = {run.record.label: run for run in map(self._own.open, self._own.ids())}

    def settle(
        self, commits: Sequence[Revision], subject: CaseMetric | None, resolution: float
    ) -> Result:
        """Goes on until each change between these two or three is clearly that large, or none."""
        plan = self._between(commits, subject)
        for at, benchmark in enumerate(plan.benchmarks):
            if subject:  # no other metric is to keep it going
                benchmark.metrics = [
                    replace(metric, secondary=metric.name != subject.metric)
                    for metric in benchmark.metrics
                ]
            most = USUAL_REPEATS if plan.project and plan.project.is_seeded else MOST_REPEATS
            rule = StoppingRule(most, _time_limit(benchmark), resolution=resolution)
            plan.benchmarks[at] = benchmark.with_stopping(rule)
        result = self._result(plan, f"{subject} to {resolution:.6g}", whole=subject is None)
        if subject is None:
            self._learn_suites(self._own.open(result.id).plan)
        return result

    def confirm(self, commits: Sequence[Revision], subject: CaseMetric) -> Result:
        """Measures a case afresh, as `run` would, so that the search's luck is not in it."""
        return self._result(self._between(commits, subject), subject.benchmark + subject.case_label)

    def end(self, kept: Sequence[str]) -> None:
        """Moves these runs into the store, and deletes the others."""
        with files.writing(self._store.folder):
            for run in map(self._own.open, dict.fromkeys(kept)):
                record = run.record.model_copy(update={"label": "bisect"})
                result = run.result().model_copy(update={"label": "bisect"})
                self._store.runs.mkdir(parents=True, exist_ok=True)
                folder = run.folder.rename(self._store.runs / run.id)
                files.write_atomically(folder / "run.json", record.model_dump_json().encode())
                files.write_atomically(folder / "result.json", result.model_dump_json().encode())
        shutil.rmtree(self._own.folder, ignore_errors=True)

    def _learn_suites(self, measured: Plan) -> None:
        """The benchmarks that were found at the ends are those that the search follows."""
        benchmarks = [
            own.model_copy(update={"cases": listed.cases, "templates": listed.templates})
            for own, listed in zip(self._plan.benchmarks, measured.benchmarks, strict=True)
        ]
        self._plan = self._plan.model_copy(update={"benchmarks": benchmarks})

    def _between(self, commits: Sequence[Revision], subject: CaseMetric | None) -> Plan:
        arms = (BASE, MIDDLE, CHANGE) if len(commits) == 3 else (BASE, CHANGE)
        plan = self._plan
        if subject:
            [benchmark] = [b for b in plan.benchmarks if b.name == subject.benchmark]
            cases = [case for case in benchmark.cases if case.label == subject.case_label]
            against = {CHANGE: MIDDLE} if MIDDLE in arms else {}
            narrowed = benchmark.model_copy(update={"cases": cases, "against": against})
            plan = plan.model_copy(update={"benchmarks": [narrowed]})
        return with_commits(plan, dict(zip(arms, commits, strict=True)), "compare")

    def _result(self, plan: Plan, question: str, *, whole: bool = False) -> Result:
        assert plan.project
        commits = {arm: revision.commit for arm, revision in plan.project.revisions.items()}
        label = f"{' '.join(commits.values())} {question}"
        run = self._runs.get(label)
        if run and run.status == "complete":
            return run.result(self._registry)
        if run:
            execution = Execution.resume(run, self._registry, listeners=self._listeners)
        else:
            execution = Execution.start(
                plan, self._own, self._registry, label=label, listeners=self._listeners
            )
        result = execution.finish()
        self._runs[label] = Run(execution.run.folder)
        if result.status == "interrupted":
            raise KeyboardInterrupt
        # One benchmark of a suite that fails at an end is no reason not to follow the others.
        spared = {
            b.name for b in plan.benchmarks if whole and b.suite and result.rows(benchmark=b.name)
        }
        for problem in (p for p in result.problems if p.benchmark not in spared):
            if problem.arm not in commits:
                raise MeasureError(problem.message, problem.remedy)
            error = Unmeasurable(problem.message, problem.remedy)
            error.commit = commits[problem.arm]
            raise error
        return result


def _time_limit(benchmark: PlannedBenchmark) -> float:
    slowest = max(case.seconds for case in benchmark.cases)
    return benchmark.time_limit or max(TIME_LIMIT, benchmark.repeats * slowest)


def _fingerprint(plan: Plan, registry: Registry) -> str:
    """Changes with the range, the options, the spec, and the benchmark's own files."""
    digest = hashlib.sha256(plan.model_dump_json(exclude={"seed", "command"}).encode())
    scenarios = planned_scenarios(plan, registry)
    named = {str(f) for _, scenario, every in scenarios for p in every for f in scenario.files(p)}
    for path in (plan.folder / name for name in sorted({*named, *plan.plugins})):
        if Path(path).is_file():
            digest.update(f"{path.stat().st_size} {path.stat().st_mtime_ns}".encode())
    return digest.hexdigest()[:16]
