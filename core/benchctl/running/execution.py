"""Carries a stored run out, from its start or from where it stopped."""

from collections.abc import Sequence
from datetime import datetime
from functools import partial
from pathlib import Path

from benchctl.analysis.case import CaseView, whole_repeats
from benchctl.analysis.result import analyse, view_case
from benchctl.analysis.reviewing import Reviewer
from benchctl.errors import StoreError, UsageError
from benchctl.model.events import Failed, Listener, RunFinished, RunStarted
from benchctl.model.masked_plans import mask_plan, revealed
from benchctl.model.plan import Plan
from benchctl.model.record import CaseKey, RunRecord
from benchctl.model.results import Caveat, Git, Result, Status
from benchctl.model.revisions import CHANGE
from benchctl.model.trials import TrialData
from benchctl.planning.extending import extended_plan
from benchctl.planning.options import Options
from benchctl.planning.secrets import run_secrets, secret_warnings
from benchctl.plugins.registry import Registry
from benchctl.revisions.repository import describe_checkout
from benchctl.running.journal import FILES_CHANGED, Journal
from benchctl.running.progress import CaseProgress
from benchctl.running.scheduler import Scheduler
from benchctl.store import Run, Store, as_store
from benchctl.store.writer import Writer


class Execution:
    """A run while it is measured. Make one with `start` or `resume`, and call `finish`.

    Other threads may call `cancel` and `snapshot` meanwhile.
    """

    def __init__(
        self,
        writer: Writer,
        registry: Registry,
        listeners: Listener | Sequence[Listener],
        jobs: int,
    ) -> None:
        self._writer = writer
        self._plan = writer.record.plan
        self._registry = registry
        self._journal = Journal(writer, registry, [listeners] if callable(listeners) else listeners)
        self._cases: dict[CaseKey, CaseProgress] = {}
        for at in range(len(self._plan.benchmarks)):
            self._make_cases(at)
        jobs = min(jobs, len(self._measured))
        self._scheduler = Scheduler(self._journal, registry, jobs, self._make_cases)

    @classmethod
    def start(
        cls,
        plan: Plan,
        store: Store | str | Path | None = None,
        registry: Registry | None = None,
        *,
        label: str | None = None,
        listeners: Listener | Sequence[Listener] = (),
        jobs: int = 1,
    ) -> "Execution":
        registry = registry_for(plan, registry, jobs)
        plan = mask_plan(plan, [label])
        for warning in secret_warnings(plan):
            registry.warn(warning)
        date = None
        if plan.project:
            measured = plan.project.revisions[CHANGE]
            git = Git(commit=measured.commit, dirty=measured.dirty)
            if plan.project.purpose == "backfill":
                date = datetime.fromisoformat(measured.date)
        else:
            git = describe_checkout(plan.folder)
        writer = Writer.create(as_store(store), plan, label=label, git=git, date=date)
        return cls(writer, registry, listeners, jobs)

    @classmethod
    def resume(
        cls,
        run: Run,
        registry: Registry | None = None,
        *,
        listeners: Listener | Sequence[Listener] = (),
        jobs: int = 1,
        precision: str | float | None = None,
        time_limit: str | float | None = None,
    ) -> "Execution":
        """A `precision` or `time_limit`, as in `Options`, carries even a complete run on."""
        if run.record.source:
            raise UsageError(f"the run {run.id} was imported, so there is nothing to resume")
        registry = registry_for(run.record.plan, registry, jobs)
        further = Options(precision=precision, time_limit=time_limit)
        plan = extended_plan(run, further) if further.arguments() else None
        writer = Writer(run.folder)
        if plan:
            writer.record.plan, writer.record.status = plan, "interrupted"  # `_open` stores it
        if not writer.record.plan.project:
            _note_other_code(writer.record)
        return cls(writer, registry, listeners, jobs)

    @property
    def run(self) -> Run:
        """What is stored of it by now."""
        return Run(self._writer.folder)

    def finish(self) -> Result:
        """Measures what is missing. What cannot be measured is in the result's `problems`.

        Ctrl-C cancels; the result's status then says so.
        """
        try:
            self._open()
            self._journal.emit(RunStarted(self._writer.record.id, self._plan))
            waiting = [case for case in self._measured if case.wants_more()]
            self._scheduler.run(waiting)
            self._journal.flush_logs()
            result = self._close(measured=bool(waiting))
        finally:
            self._writer.release()
        self._journal.emit(RunFinished(result))
        return result

    def cancel(self) -> None:
        self._scheduler.cancel()

    def snapshot(self, status: Status = "running") -> Result:
        """The result of the whole repeats so far."""
        with self._journal.lock:
            record = self._writer.record.model_copy(deep=status == "running")
            trials = {key: case.trials for key, case in self._cases.items()}
        return analyse(record, trials.__getitem__, self._registry, status)

    def _make_cases(self, at: int) -> list[CaseProgress]:
        benchmark = self._plan.benchmarks[at]
        cases = [
            CaseProgress((at, index), benchmark, case, partial(self._view, (at, index)))
            for index, case in enumerate(benchmark.cases)
        ]
        self._cases |= {case.key: case for case in cases}
        _join_sharers(cases)
        return cases

    @property
    def _measured(self) -> list[CaseProgress]:
        """The cases that do not take their trials from another."""
        sharers = {sharer.key for case in self._cases.values() for sharer in case.sharers}
        return [case for key, case in self._cases.items() if key not in sharers]

    def _view(self, key: CaseKey, trials: list[TrialData]) -> CaseView:
        record = self._writer.record
        return view_case(record, key, trials, Reviewer(self._registry, record.id))

    def _open(self) -> None:
        earlier = self.run
        self._writer.discard_drafts()
        for measured in self._measured:
            self._load([measured, *measured.sharers], earlier)
        if self._writer.record.status != "running":
            record = self._writer.record
            record.status, record.problems = "running", []
            record.caveats = [caveat for caveat in record.caveats if caveat.code != FILES_CHANGED]
            self._writer.save_record()
        self._writer.discard_result()

    def _load(self, cases: list[CaseProgress], earlier: Run) -> None:
        """Keeps the repeats that are whole in all of these cases, and discards the others."""
        stored = {case.key: earlier.trials_at(case.key) for case in cases}
        for case in cases:
            whole = whole_repeats(case.benchmark, case.case, stored[case.key])
            case.trials = [trial for trials in whole.values() for trial in trials]
        numbers = set.intersection(*(case.numbers for case in cases))
        for case in cases:
            case.trials = [trial for trial in case.trials if trial.header.repeat in numbers]
            for number in {trial.header.repeat for trial in stored[case.key]} - numbers:
                self._writer.discard_repeat(case.key, number)

    def _close(self, measured: bool) -> Result:
        status: Status = "failed" if self._writer.record.problems else "complete"
        if self._scheduler.cancelled and any(case.wants_more() for case in self._measured):
            status = "interrupted"
        git = self._writer.record.git
        # The working tree may have been edited meanwhile; a revision's checkout cannot.
        if git.commit and not git.dirty and measured and not self._plan.project:
            git.dirty = describe_checkout(self._plan.folder) != git
        result = self.snapshot(status)
        for problem in result.problems[len(self._writer.record.problems) :]:  # the analysis's own
            self._journal.emit(Failed(problem))
        try:
            self._writer.save_result(result)
            self._writer.record.status = result.status
            self._writer.save_record(durable=True)
        except StoreError as error:
            self._journal.fail(error, None, None)
            return self.snapshot("failed")
        return result


def _join_sharers(cases: list[CaseProgress]) -> None:
    """Gives each case of a benchmark those that take its trials."""
    by_label = {case.case.label: case for case in cases}
    for case in cases:
        # A plan that was cut down to one case may have lost the other.
        if source := case.case.shares and by_label.get(case.case.shares.label):
            source.sharers.append(case)


def registry_for(plan: Plan, registry: Registry | None, jobs: int) -> Registry:
    """With the plan's own plugins. Raises UsageError if it cannot be run, or by so many jobs."""
    registry = (registry or Registry.installed()).with_files(plan.plugins)
    secrets = run_secrets(plan)
    for benchmark in revealed(plan).benchmarks:
        registry.scenario(benchmark.scenario)
        for url in benchmark.targets.values():
            if not registry.target(url).parallel and jobs > 1:
                raise UsageError(
                    f"--jobs {jobs} would run trials side by side on {secrets.hide(url)}, "
                    "and so disturb them",
                    "Leave --jobs out, or give each job a machine of its own: --target slurm://",
                )
    return registry


def _note_other_code(record: RunRecord) -> None:
    now = describe_checkout(record.plan.folder)
    caveat = Caveat(
        code="code-changed",
        message="The checkout changed before the run was resumed, so its repeats may mix versions.",
        remedy="If the change touches what is measured, start a new run.",
    )
    if now != record.git and record.status != "complete" and caveat not in record.caveats:
        record.caveats.append(caveat)
