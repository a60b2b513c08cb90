"""Measures the cases of a suite together, so that a repeat starts the harness only once an arm."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass

from benchctl.errors import HostLost
from benchctl.model.suites import TEST_KEY, SuiteNotice
from benchctl.planning.suites import LOAD_REMEDY
from benchctl.running.failures import TrialFailed, TrialSkipped
from benchctl.running.forecast import Forecast
from benchctl.running.journal import Journal
from benchctl.running.placing import PlacedBenchmark
from benchctl.running.progress import CaseProgress
from benchctl.running.repeats import CaseRunner
from benchctl.running.residents import Residents


@dataclass
class SuiteRunner:
    """Goes through a suite again and again, each time with the cases that are still undecided."""

    cases: Sequence[CaseProgress]
    placed: PlacedBenchmark
    journal: Journal
    forecast: Forecast

    def measure(self) -> None:
        benchmark = self.cases[0].benchmark
        for notice in (notice for notice in benchmark.notices if notice.kind == "broken"):
            error = TrialFailed(f"{notice.test} cannot be loaded: {notice.reason}", LOAD_REMEDY)
            error.arm = notice.arm
            self.journal.fail(error, benchmark.name, None)
        first = True
        while due := self._due():
            for group in self._sharing_workers(due):
                self._repeat(group, {case.key: kind for case, kind in due}, first)
            first = False

    def _due(self) -> list[tuple[CaseProgress, str]]:
        """The cases that want another repeat, each with its kind."""
        due = []
        for case in (case for case in self.cases if not case.ended):
            if kind := case.next_kind():
                due.append((case, str(kind)))
            else:
                case.ended = True
        return due

    def _sharing_workers(self, due: list[tuple[CaseProgress, str]]) -> list[list[CaseProgress]]:
        """In the harness's own order, which spares its shared fixtures."""
        groups: dict[object, list[CaseProgress]] = {}
        for case, _ in due:
            arms = self.placed.cases[case.key[1]]
            needs = [(a.params.folder, a.scenario.process(a.params, "main")) for a in arms]
            is_alone = any(process.alone for _, process in needs)
            groups.setdefault(case.key if is_alone else repr(needs), []).append(case)
        return list(groups.values())

    def _repeat(
        self, group: list[CaseProgress], kinds: dict[tuple[int, int], str], first: bool
    ) -> None:
        # Workers outlast a case, so all cases of the group must have the same builds.
        build = max(case.count(sustained=False) for case in group)
        ahead = {
            arm: [(c.case.values[TEST_KEY], c.case.params[arm]["details"]) for c in group]
            for arm in group[0].case.params
        }
        with closing(Residents()) as residents:
            for at, case in enumerate(group, 1):
                residents.ahead = {arm: own[at:] for arm, own in ahead.items()}
                runner = CaseRunner(case, self.placed, self.journal, self.forecast, residents)
                try:
                    runner.repeat(first, kinds[case.key] == "sustained", build)
                except HostLost:
                    raise
                except TrialFailed as failure:
                    self._give_up(case, failure)

    def _give_up(self, case: CaseProgress, failure: TrialFailed) -> None:
        """A benchmark that fails where its arm's revision does not have it is only new or gone."""
        case.ended = True
        benchmark, label = case.benchmark, case.case.label
        lacking = {
            notice.arm
            for notice in benchmark.notices
            if notice.case_label == label and notice.kind in ("new", "gone")
        }
        if not (isinstance(failure, TrialSkipped) or failure.arm in lacking):
            return self.journal.fail(failure, benchmark.name, label)
        with self.journal.lock:
            case.case.skipped = True
            if failure.arm not in lacking:
                place = {"test": case.case.values[TEST_KEY], "case_label": label}
                benchmark.notices.append(
                    SuiteNotice(kind="skipped", arm=failure.arm, reason=failure.message, **place)
                )
            self.journal.writer.save_record()
