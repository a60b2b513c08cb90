"""Measures one case, repeat after repeat."""

import random
import time
from collections.abc import Callable
from dataclasses import dataclass

from benchctl.model.events import RepeatFinished, TrialStarted
from benchctl.model.trials import TrialData
from benchctl.running.activity import ActivityMeter
from benchctl.running.collector import Collector
from benchctl.running.failures import Failures, TrialFailed
from benchctl.running.forecast import Forecast
from benchctl.running.journal import Journal
from benchctl.running.orders import RepeatContext, role_orders, timed_orders
from benchctl.running.roles import PlacedRoles
from benchctl.running.stopping import CaseProgress
from benchctl.running.supervisor import Supervisor


@dataclass
class CaseRunner:
    case: CaseProgress
    stage: PlacedRoles
    journal: Journal
    forecast: Forecast
    session: str

    def measure(self, wants_more: Callable[[], bool]) -> None:
        first = True
        while wants_more():
            self._repeat(self.case.next_number(), first)
            first = False

    def _repeat(self, number: int, first: bool) -> None:
        case, params = self.case, self.stage.params[self.case.key[1]]
        # Seeded by position, so that a resumed run takes the order that it would have taken.
        seed = self.journal.writer.record.plan.seed
        chance = random.Random(f"{seed} {case.benchmark.name} {case.case.label} {number}")
        order = chance.sample(list(params), len(params))
        occasion = RepeatContext(number, first, chance.getrandbits(31), self.session)
        on_device = self.stage.on_device
        timed = all(self.stage.scenario.interleaves(own, on_device) for own in params.values())
        trials: list[TrialData] = []
        for arms in [order] if timed else [[arm] for arm in order]:
            each = case.seconds_per_repeat / len(order)
            with self.journal.lock:
                left = max(self.forecast.seconds_left() - each * len(trials), each * len(arms))
            self.journal.emit(
                TrialStarted(
                    case.benchmark.name,
                    case.case.label,
                    tuple(arm for arm in params if arm in arms),
                    number,
                    case.benchmark.repeats,
                    each * len(arms),
                    left,
                )
            )
            try:
                trials += self._trials(arms, timed, occasion)
            except TrialFailed as failure:
                failure.arm = arms[0] if len(arms) == 1 else failure.arm
                raise
        with self.journal.lock:
            case.trials = [*case.trials, *trials]
        self.journal.emit(RepeatFinished(case.benchmark.name, case.case.label, number))

    def _trials(self, arms: list[str], timed: bool, occasion: RepeatContext) -> list[TrialData]:
        stage, scenario = self.stage, self.stage.scenario
        params = {arm: stage.params[self.case.key[1]][arm] for arm in arms}
        if timed:
            players = timed_orders(stage, params, occasion)
        else:
            players = role_orders(stage, arms[0], params[arms[0]], occasion)
        declared = {arm: self.case.case.metrics[arm] for arm in arms}
        proportions = {m.name for m in self.case.benchmark.metrics if m.summary == "proportion"}
        collector = Collector(scenario.name, declared, occasion.repeat, proportions)
        requirements = [r for own in params.values() for r in scenario.requirements_for(own)]
        meter, started = ActivityMeter(stage), time.monotonic()
        failures = Failures(scenario.name, requirements, len(stage.positions) > 1)
        ensemble = Supervisor(failures, collector, self.journal.log)
        expected = sum(map(scenario.seconds, params.values()))
        ensemble.perform(players, expected, sum(map(scenario.deadline, params.values())))
        seconds, activity = time.monotonic() - started, meter.since_start()
        hosts = {role: str(at.host.facts.get("hostname")) for role, at in stage.positions.items()}
        trials = collector.trials()
        for trial in trials:
            trial.header.seconds = seconds / len(arms)
            trial.header.activity, trial.header.hosts = activity, hosts
            self.journal.store(self.case, trial, collector.facts)
        return trials
