"""Carries a stored run out, from its start or from where it stopped."""

import logging
import os
import threading
from collections import Counter, deque
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from benchctl.analysis.budgets import judge_case
from benchctl.analysis.case import whole_repeats
from benchctl.analysis.result import analyse, view_case
from benchctl.analysis.reviewing import Reviewer
from benchctl.errors import BenchctlError, HostLost, MeasureError, StoreError, UsageError
from benchctl.hosts.pool import HostPool
from benchctl.model.events import Failed, Listener, RunFinished, RunStarted
from benchctl.model.plan import Plan
from benchctl.model.record import RunRecord
from benchctl.model.results import Caveat, Result, Status
from benchctl.plugins.faults import describe
from benchctl.plugins.registry import Registry
from benchctl.running.forecast import Forecast
from benchctl.running.git import describe_checkout
from benchctl.running.journal import Journal
from benchctl.running.repeats import CaseRunner
from benchctl.running.roles import PlacedRoles
from benchctl.running.stopping import CaseProgress
from benchctl.store import Run, Store, as_store
from benchctl.store.writer import Writer

#: After this many failed cases in a row, a benchmark's other cases are not tried.
MOST_FAILURES = 3

log = logging.getLogger("benchctl")


class Execution:
    """Make one with `start` or `resume`, and call `finish`.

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
        self._folder = Path(self._plan.spec_path or "spec").parent
        self._session = os.urandom(8).hex()
        self._cases = {
            (at, index): CaseProgress((at, index), benchmark, case)
            for at, benchmark in enumerate(self._plan.benchmarks)
            for index, case in enumerate(benchmark.cases)
        }
        self._waiting: deque[CaseProgress] = deque()
        self._failures: Counter[int] = Counter()
        self._cancelled = False
        self._stopping = False
        self._lanes = [
            HostPool(registry, self._log_connection, self._log_progress)
            for _ in range(min(jobs, len(self._cases)))
        ]
        self._usable = set(self._lanes)
        self._busy: set[HostPool] = set()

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
        registry = _registry_for(plan, registry, jobs)
        git = describe_checkout(Path(plan.spec_path or "spec").parent)
        writer = Writer.create(as_store(store), plan, label=label, git=git)
        return cls(writer, registry, listeners, jobs)

    @classmethod
    def resume(
        cls,
        run: Run,
        registry: Registry | None = None,
        *,
        listeners: Listener | Sequence[Listener] = (),
        jobs: int = 1,
    ) -> "Execution":
        if run.record.source:
            raise UsageError(f"the run {run.id} was imported, so there is nothing to resume")
        registry = _registry_for(run.record.plan, registry, jobs)
        writer = Writer(run.folder)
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
            self._run_lanes()
            result = self._close()
        finally:
            self._writer.release()
        self._journal.emit(RunFinished(result))
        return result

    def cancel(self) -> None:
        self._cancelled = True
        self._stop()

    def snapshot(self, status: Status = "running") -> Result:
        """The result of the whole repeats so far."""
        with self._journal.lock:
            record = self._writer.record.model_copy(deep=status == "running")
            trials = {key: case.trials for key, case in self._cases.items()}
        return analyse(record, trials.__getitem__, self._registry, status)

    def _open(self) -> None:
        earlier = self.run
        self._writer.discard_drafts()
        for key, case in self._cases.items():
            stored = earlier.trials_at(key)
            whole = whole_repeats(case.benchmark, case.case, stored)
            case.trials = [trial for trials in whole.values() for trial in trials]
            for number in {trial.header.repeat for trial in stored} - case.numbers:
                self._writer.discard_repeat(key, number)
        self._waiting.extend(case for case in self._cases.values() if self._wants_more(case))
        self._forecast = Forecast(list(self._waiting))
        if self._writer.record.status != "running":
            self._writer.record.status, self._writer.record.problems = "running", []
            self._writer.save_record()
        self._writer.discard_result()

    def _close(self) -> Result:
        status: Status = "failed" if self._writer.record.problems else "complete"
        if self._cancelled and any(map(self._wants_more, self._cases.values())):
            status = "interrupted"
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

    def _run_lanes(self) -> None:
        ended = [threading.Event() for _ in self._lanes]
        try:
            for pair in zip(self._lanes, ended, strict=True):
                threading.Thread(target=self._lane, args=pair, daemon=True).start()
            for event in ended:
                while not event.wait(1):  # an endless wait is deaf to Ctrl-C on Windows
                    pass
        except KeyboardInterrupt:
            self.cancel()
            for event in ended:
                event.wait(15)

    def _lane(self, connections: HostPool, ended: threading.Event) -> None:
        """Takes one case after another. All arms of a case stay on this lane's machines."""
        try:
            while (at := self._next_benchmark(connections)) is not None:
                self._serve(at, connections)
        finally:
            with self._journal.lock:
                idle = [] if self._waiting else [c for c in self._lanes if c not in self._busy]
            for lane in {connections, *idle}:  # the idle ones may still be waiting for a machine
                lane.close()
            ended.set()

    def _next_benchmark(self, connections: HostPool) -> int | None:
        with self._journal.lock:
            if self._stopping or not self._waiting or connections not in self._usable:
                return None
            return self._waiting[0].key[0]

    def _serve(self, at: int, connections: HostPool) -> None:
        benchmark, case = self._plan.benchmarks[at], None
        try:
            stage = PlacedRoles(benchmark, self._folder, self._registry, connections)
            self._journal.set_scene(benchmark.name, stage.facts, stage.every_link())
            while case := self._take(at, connections):
                self._measure(case, stage)
        except Exception as error:
            log.debug("in %s", benchmark.name, exc_info=True)
            if self._stopping or (case is None and not self._waiting):
                return
            with self._journal.lock:
                if case is None and len(self._usable) > 1:  # the other lanes may fare better
                    self._usable.discard(connections)
                    self._log_progress(f"Going on with one job fewer: {error}")
                    return
            self._journal.fail(_as_error(error, benchmark.scenario), benchmark.name, None)
            if isinstance(error, HostLost | StoreError):
                self._stop()
            self._abandon(at)
        finally:
            self._busy.discard(connections)

    def _take(self, at: int, connections: HostPool) -> CaseProgress | None:
        with self._journal.lock:
            if self._stopping or not self._waiting or self._waiting[0].key[0] != at:
                return None
            self._busy.add(connections)
            self._forecast.start(self._waiting[0])
            return self._waiting.popleft()

    def _measure(self, case: CaseProgress, stage: PlacedRoles) -> None:
        at = case.key[0]
        try:
            runner = CaseRunner(case, stage, self._journal, self._forecast, self._session)
            runner.measure(lambda: self._wants_more(case))
            self._failures[at] = 0
        except MeasureError as error:
            if isinstance(error, HostLost):
                raise
            self._journal.fail(error, case.benchmark.name, case.case.label)
            self._failures[at] += 1
            if self._failures[at] >= MOST_FAILURES and (skipped := self._abandon(at)):
                message = f"{skipped} more cases were not tried, after {MOST_FAILURES} failures"
                self._journal.fail(MeasureError(message), case.benchmark.name, None)
        finally:
            case.ended = True

    def _abandon(self, at: int) -> int:
        skipped = 0
        with self._journal.lock:
            while self._waiting and self._waiting[0].key[0] == at:
                self._forecast.start(self._waiting[0])
                self._waiting.popleft().ended = True
                skipped += 1
        return skipped

    def _wants_more(self, case: CaseProgress) -> bool:
        def is_decided() -> bool:
            record = self._writer.record
            view = view_case(record, case.key, case.trials, Reviewer(self._registry, record.id))
            verdicts = [budget.verdict for budget in judge_case(view) if not budget.advisory]
            return bool(verdicts) and "inconclusive" not in verdicts

        return case.wants_more(is_decided)

    def _stop(self) -> None:
        self._stopping = True
        for connections in self._lanes:
            connections.close()

    def _log_connection(self, text: str) -> None:
        with suppress(StoreError):  # the next trial will find that out, and say so
            self._journal.log("connection", text)

    def _log_progress(self, line: str) -> None:
        with suppress(StoreError):
            self._journal.log("targets", line + "\n")


def _registry_for(plan: Plan, registry: Registry | None, jobs: int) -> Registry:
    registry = (registry or Registry.installed()).with_files(plan.plugins)
    for benchmark in plan.benchmarks:
        registry.scenario(benchmark.scenario)
        for url in benchmark.targets.values():
            if not registry.target(url).parallel and jobs > 1:
                raise UsageError(
                    f"--jobs {jobs} would run trials side by side on {url}, and so disturb them",
                    "Leave --jobs out, or give each job a machine of its own: --target slurm://",
                )
    return registry


def _note_other_code(record: RunRecord) -> None:
    now = describe_checkout(Path(record.plan.spec_path or "spec").parent)
    caveat = Caveat(
        code="code-changed",
        message="The checkout changed before the run was resumed, so its repeats may mix versions.",
        remedy="If the change touches what is measured, start a new run.",
    )
    if now != record.git and record.status != "complete" and caveat not in record.caveats:
        record.caveats.append(caveat)


def _as_error(error: Exception, scenario: str) -> BenchctlError:
    if isinstance(error, BenchctlError):
        return error
    message = f"running {scenario} raised {describe(error)}"
    return MeasureError(message, "--debug shows the traceback.")
