"""Hands a run's cases to its jobs, and decides what a failure stops."""

import logging
import threading
from collections import Counter, deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from traceback import format_exc

from benchctl.errors import BenchctlError, HostLost, MeasureError, StoreError
from benchctl.hosts.pool import HostPool
from benchctl.model.masked_plans import mask_plan, revealed
from benchctl.plugins.faults import describe
from benchctl.plugins.registry import Registry
from benchctl.running.building import Builder
from benchctl.running.forecast import Forecast
from benchctl.running.journal import Journal
from benchctl.running.listing import Lister
from benchctl.running.placing import PlacedBenchmark
from benchctl.running.progress import CaseProgress
from benchctl.running.repeats import CaseRunner
from benchctl.running.suites import SuiteRunner

#: After this many failed cases in a row, a benchmark's other cases are not tried.
MOST_FAILURES = 3

log = logging.getLogger("benchctl")


class Scheduler:
    """The jobs of a run. Each is a thread with hosts of its own, and takes whole cases."""

    def __init__(
        self,
        journal: Journal,
        registry: Registry,
        jobs: int,
        cases_of: Callable[[int], list[CaseProgress]],
    ) -> None:
        """`cases_of` makes a benchmark's cases anew, once a suite's are in the plan."""
        self._journal, self._registry, self._cases_of = journal, registry, cases_of
        self._plan = revealed(journal.writer.record.plan)
        self._waiting: deque[CaseProgress] = deque()
        self._failures: Counter[int] = Counter()
        self._stopping = False
        self.cancelled = False
        on_log = partial(self._log, "connection")
        self._pools = [HostPool(registry, on_log, self._tell) for _ in range(jobs)]
        self._builder = Builder(self._plan.project, self._log) if self._plan.project else None
        self._usable = set(self._pools)
        self._busy: set[HostPool] = set()

    def run(self, cases: Sequence[CaseProgress]) -> None:
        """Returns once all are measured or given up. Ctrl-C cancels."""
        self._waiting.extend(cases)
        self._forecast = Forecast(cases, len(self._pools))
        ended = [threading.Event() for _ in self._pools]
        try:
            for pair in zip(self._pools, ended, strict=True):
                threading.Thread(target=self._job, args=pair, daemon=True).start()
            for event in ended:
                while not event.wait(1):  # an endless wait is deaf to Ctrl-C on Windows
                    pass
        except KeyboardInterrupt:
            self.cancel()
            for event in ended:
                event.wait(15)

    def cancel(self) -> None:
        self.cancelled = True
        self._stop()

    def _job(self, pool: HostPool, ended: threading.Event) -> None:
        try:
            while (at := self._next_benchmark(pool)) is not None:
                self._serve(at, pool)
        finally:
            with self._journal.lock:
                idle = [] if self._waiting else [p for p in self._pools if p not in self._busy]
            for unneeded in {pool, *idle}:  # the idle ones may still be waiting for a machine
                unneeded.close()
            ended.set()

    def _next_benchmark(self, pool: HostPool) -> int | None:
        with self._journal.lock:
            if self._stopping or not self._waiting or pool not in self._usable:
                return None
            return self._waiting[0].key[0]

    def _serve(self, at: int, pool: HostPool) -> None:
        benchmark, case = self._plan.benchmarks[at], None
        try:
            folder = self._plan.folder
            placed = PlacedBenchmark(benchmark, folder, self._registry, pool, self._builder)
            self._journal.record_machines(benchmark.name, placed.facts, placed.links())
            if benchmark.suite:
                with self._journal.lock:
                    cases = list(iter(partial(self._take, at, pool), None))
                if case := next(iter(cases), None):
                    self._measure_suite(cases, placed, pool)
            while case := self._take(at, pool):
                self._measure(case, placed)
        except Exception as error:
            log.debug("in %s\n%s", benchmark.name, self._journal.secrets.hide_output(format_exc()))
            if self._stopping or (case is None and not self._waiting):
                return
            with self._journal.lock:
                if case is None and len(self._usable) > 1:  # the other jobs may fare better
                    self._usable.discard(pool)
                    self._tell(f"Going on with one job fewer: {error}")
                    return
            self._journal.fail(_as_error(error, benchmark.scenario), benchmark.name, None)
            if isinstance(error, HostLost | StoreError):
                self._stop()
            self._abandon(at)
        finally:
            self._busy.discard(pool)

    def _take(self, at: int, pool: HostPool) -> CaseProgress | None:
        with self._journal.lock:
            if self._next_benchmark(pool) != at:
                return None
            self._busy.add(pool)
            self._forecast.start(self._waiting[0])
            return self._waiting.popleft()

    def _measure(self, case: CaseProgress, placed: PlacedBenchmark) -> None:
        at = case.key[0]
        try:
            CaseRunner(case, placed, self._journal, self._forecast).measure()
            self._failures[at] = 0
        except HostLost:
            raise
        except MeasureError as error:
            self._journal.fail(error, case.benchmark.name, case.case.label)
            self._failures[at] += 1
            if self._failures[at] >= MOST_FAILURES and (skipped := self._abandon(at)):
                message = f"{skipped} more cases were not tried, after {MOST_FAILURES} failures"
                self._journal.fail(MeasureError(message), case.benchmark.name, None)
        finally:
            case.ended = True

    def _measure_suite(
        self, cases: list[CaseProgress], placed: PlacedBenchmark, pool: HostPool
    ) -> None:
        at, benchmark, journal = cases[0].key[0], cases[0].benchmark, self._journal
        try:
            if not benchmark.templates:
                self._tell(f"Looking for the benchmarks of {benchmark.name}")
                true, templates = self._plan.benchmarks[at], benchmark.cases
                lister = Lister(self._plan, true, placed, journal.session, journal.log)
                listed, notices = lister.cases()
                with journal.lock:
                    true.cases, true.notices = listed, notices
                    masked = mask_plan(self._plan).benchmarks[at]
                    benchmark.cases, benchmark.notices = masked.cases, masked.notices
                    benchmark.templates = templates
                    self._forecast.replace(cases, cases := self._cases_of(at))
                    journal.writer.save_record()
                folder = self._plan.folder
                placed = PlacedBenchmark(true, folder, self._registry, pool, self._builder)
            SuiteRunner(cases, placed, journal, self._forecast).measure()
        finally:
            for case in cases:
                case.ended = True

    def _abandon(self, at: int) -> int:
        """Gives up the waiting cases of a benchmark, and returns their number."""
        skipped = 0
        with self._journal.lock:
            while self._waiting and self._waiting[0].key[0] == at:
                self._forecast.start(self._waiting[0])
                self._waiting.popleft().ended = True
                skipped += 1
        return skipped

    def _stop(self) -> None:
        self._stopping = True
        for pool in self._pools:
            pool.close()

    def _tell(self, line: str) -> None:
        self._log("targets", line + "\n")

    def _log(self, source: str, text: str) -> None:
        with suppress(StoreError):  # the next trial will find that out, and say so
            self._journal.log(source, text)


def _as_error(error: Exception, scenario: str) -> BenchctlError:
    if isinstance(error, BenchctlError):
        return error
    message = f"running {scenario} raised {describe(error)}"
    return MeasureError(message, "--debug shows the traceback.")
