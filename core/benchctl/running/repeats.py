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
from benchctl.running.collector import Collector
from benchctl.running.failures import Failures, TrialFailed
from benchctl.running.forecast import Forecast
from benchctl.running.journal import Journal
from benchctl.running.orders import role_workers, timing_workers
from benchctl.running.progress import CaseProgress
from benchctl.running.supervisor import Supervisor

if TYPE_CHECKING:
    from benchctl_worker.messages import RepeatContext


@dataclass
class CaseRunner:
    """Takes repeats of one case, and stores their trials, until it has had enough."""

    case: CaseProgress
    arms: Sequence[Arm]
    journal: Journal
    forecast: Forecast

    def measure(self) -> None:
        first = True
        while kind := self.case.next_kind():
            self._repeat(self.case.next_number(), first, kind == "sustained")
            first = False

    def _repeat(self, number: int, first: bool, sustained: bool) -> None:
        case = self.case
        # Seeded by position, so that a resumed run takes the order that it would have taken.
        seed = self.journal.writer.record.plan.seed
        chance = random.Random(f"{seed} {case.benchmark.name} {case.case.label} {number}")
        order = chance.sample(self.arms, len(self.arms))
        context: RepeatContext = {
            "repeat": number,
            "first": first,
            "seed": chance.getrandbits(31),
            "session": self.journal.session,
            "stretch": case.case.stretch if sustained else None,
            "turns": case.case.turns,
        }
        timed = all(arm.interleaves for arm in order)
        trials: list[TrialData] = []
        for arms in [order] if timed or case.case.turns else [[arm] for arm in order]:
            self._announce(arms, len(trials), sustained)
            try:
                trials += self._trials(arms, timed, context)
            except TrialFailed as failure:
                failure.arm = arms[0].name if len(arms) == 1 else failure.arm
                raise
        with self.journal.lock:
            case.trials = [*case.trials, *trials]
        self.journal.emit(RepeatFinished(case.benchmark.name, case.case.label, number))

    def _announce(self, arms: Sequence[Arm], arms_done: int, sustained: bool) -> None:
        case = self.case
        each = case.seconds_per_repeat / len(self.arms)
        with self.journal.lock:
            left = max(self.forecast.seconds_left() - each * arms_done, each * len(arms))
        names = tuple(arm.name for arm in self.arms if arm in arms)
        place = case.benchmark.name, case.case.label
        number = case.count(sustained=sustained)
        most = max(case.benchmark.repeats, number + 1)
        self.journal.emit(
            TrialStarted(*place, names, number, most, each * len(arms), left, sustained)
        )

    def _trials(self, arms: list[Arm], timed: bool, context: RepeatContext) -> list[TrialData]:
        scenario = arms[0].scenario
        workers = timing_workers(arms, context) if timed else role_workers(arms, context)
        hosts = {worker.role: worker.host for worker in workers}
        declared = {arm.name: self.case.case.metrics[arm.name] for arm in arms}
        proportions = {m.name for m in self.case.benchmark.metrics if m.summary == "proportion"}
        collector = Collector(scenario.name, declared, context["repeat"], proportions)
        requirements = [needed for arm in arms for needed in scenario.requirements_for(arm.params)]
        failures = Failures(scenario.name, requirements, len(hosts) > 1)
        expected = sum(scenario.seconds(arm.params) for arm in arms)
        deadline = sum(scenario.deadline(arm.params) for arm in arms)
        if stretch := context["stretch"]:
            # Each arm also waits for as long as the slowest one takes.
            deadline = len(arms) * (deadline + 20 * stretch * len(self.case.benchmark.metrics))
            expected += len(arms) * stretch
        elif context["turns"]:
            # A quick arm takes as many turns as the slowest, and then each has its stretch.
            deadline = 2 * len(arms) * max(scenario.deadline(arm.params) for arm in arms)
            expected = self.case.case.seconds
        meter, started = ActivityMeter(hosts), time.monotonic()
        Supervisor(failures, collector, self.journal.log).run(workers, expected, deadline)
        seconds, activity = time.monotonic() - started, meter.since_start()
        trials = collector.trials()
        for role, checksums in collector.checksums.items():
            self.journal.check_files(self.case, hosts[role].target.url, checksums)
        for trial in trials:
            trial.header.sustained = context["stretch"] is not None
            trial.header.seconds = seconds / len(arms)
            trial.header.activity = activity
            trial.header.hosts = {role: str(at.facts.get("hostname")) for role, at in hosts.items()}
            self.journal.store(self.case, trial, collector.facts)
        return trials
