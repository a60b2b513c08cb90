"""Measures one case, repeat after repeat."""

from __future__ import annotations

import random
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from benchctl.model.events import RepeatFinished, TrialStarted
from benchctl.model.trials import TrialData
from benchctl.running.activity import ActivityMeter
from benchctl.running.arms import Arm
from benchctl.running.failures import TrialFailed
from benchctl.running.forecast import Forecast
from benchctl.running.journal import Journal
from benchctl.running.orders import plain_context
from benchctl.running.overruns import OverrunWatch, allowance
from benchctl.running.placing import PlacedBenchmark
from benchctl.running.progress import CaseProgress
from benchctl.running.provenance import build_use
from benchctl.running.residents import Residents
from benchctl.running.trials import run_trials

if TYPE_CHECKING:
    from benchctl_worker.messages import RepeatContext


@dataclass
class CaseRunner:
    """Takes repeats of one case, and stores their trials, until it has had enough."""

    case: CaseProgress
    placed: PlacedBenchmark
    journal: Journal
    forecast: Forecast
    #: The workers that it shares with the other cases of a suite.
    residents: Residents | None = None

    def __post_init__(self) -> None:
        self._told: set[str] = set()
        self._overruns = OverrunWatch(
            self.case.benchmark, self.case.case, lambda line: self._log("targets", line + "\n")
        )

    def measure(self) -> None:
        first = True
        while kind := self.case.next_kind():
            sustained = kind == "sustained"
            self.repeat(first, sustained, self.case.count(sustained=sustained))
            first = False

    def repeat(self, first: bool, sustained: bool, build: int) -> None:
        """Takes the next one. `build` numbers the builds, where every repeat has its own."""
        case, number = self.case, self.case.next_number()
        # Seeded by position, so that a resumed run takes the order that it would have taken.
        seed = self.journal.writer.record.plan.seed
        chance = random.Random(f"{seed} {case.benchmark.name} {case.case.label} {number}")
        names = chance.sample(list(case.case.params), len(case.case.params))
        context = plain_context(self.journal.session, number, chance.getrandbits(31))
        context["first"], context["turns"] = first, case.case.turns
        context["stretch"] = case.case.stretch if sustained else None
        context["allowance"] = allowance(case.benchmark, case.case, case.trials)
        ready = self.placed.arms(case.key[1], build, chance)
        order = sorted(ready, key=lambda arm: names.index(arm.name))
        timed = all(arm.interleaves for arm in order)
        trials: list[TrialData] = []
        for arms in [order] if timed or case.case.turns else [[arm] for arm in order]:
            self._announce(arms, len(trials), sustained)
            try:
                trials += self._trials(arms, timed, context)
            except TrialFailed as failure:
                failure.arm = arms[0].name if len(arms) == 1 else failure.arm
                raise
        self._keep(case, trials, number)
        for sharer in case.sharers:
            assert sharer.case.shares
            copies = [t.scaled(sharer.case.shares.factors[t.header.arm]) for t in trials]
            for trial in copies:
                self.journal.store(sharer, trial, {})
            self._keep(sharer, copies, number)

    def _keep(self, case: CaseProgress, trials: list[TrialData], number: int) -> None:
        with self.journal.lock:
            case.trials = [*case.trials, *trials]
        self.journal.emit(RepeatFinished(case.benchmark.name, case.case.label, number))

    def _log(self, source: str, text: str) -> None:
        """What is said to the user of one trial is not said again of the next."""
        if source == "targets":
            if text in self._told:
                return
            self._told.add(text)
        self.journal.log(source, text)

    def _announce(self, arms: Sequence[Arm], arms_done: int, sustained: bool) -> None:
        case = self.case
        each = case.seconds_per_repeat / len(case.case.params)
        with self.journal.lock:
            left = max(self.forecast.seconds_left() - each * arms_done, each * len(arms))
        names = tuple(name for name in case.case.params if any(arm.name == name for arm in arms))
        place = case.benchmark.name, case.case.label
        number = case.count(sustained=sustained)
        most = max(case.benchmark.repeats, number + 1)
        self.journal.emit(
            TrialStarted(*place, names, number, most, each * len(arms), left, sustained)
        )

    def _trials(self, arms: list[Arm], timed: bool, context: RepeatContext) -> list[TrialData]:
        hosts = {role: placement.host for role, placement in arms[0].placements.items()}
        meter, started = ActivityMeter(hosts), time.monotonic()
        benchmark, case = self.case.benchmark, self.case.case
        with self._overruns.watching(len(arms), context["stretch"]):
            collector = run_trials(benchmark, case, arms, timed, context, self._log, self.residents)
        seconds, activity = time.monotonic() - started, meter.since_start()
        trials = collector.trials()
        for role, checksums in collector.checksums.items():
            self.journal.check_files(self.case, hosts[role].target.url, checksums)
        if builder := self.placed.builder:
            folder = self.journal.writer.record.plan.folder
            for arm in arms:
                header, files = collector.headers[arm.name], collector.files[arm.name]
                header.build = build_use(arm, header, files, builder, folder)
        for trial in trials:
            trial.header.sustained = context["stretch"] is not None
            trial.header.seconds = seconds / len(arms)
            trial.header.activity = activity
            trial.header.hosts = {role: str(at.facts.get("hostname")) for role, at in hosts.items()}
            self.journal.store(self.case, trial, collector.facts)
        self._overruns.review(trials, context["stretch"])
        return trials
