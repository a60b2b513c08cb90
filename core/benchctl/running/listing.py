"""Asks the arms of a suite which benchmarks they have."""

import os
import posixpath
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

from pydantic import TypeAdapter

from benchctl.api.suite import SuiteScenario
from benchctl.model.plan import Plan, PlannedBenchmark, PlannedCase
from benchctl.model.suites import FoundBenchmark, SuiteNotice
from benchctl.planning.suites import Listing, SuitePlanner
from benchctl.running.arms import Arm
from benchctl.running.collector import Collector
from benchctl.running.deadlines import Deadline
from benchctl.running.failures import Failures
from benchctl.running.orders import finding_workers, plain_context
from benchctl.running.placing import PlacedBenchmark
from benchctl.running.supervisor import Supervisor
from benchctl_spec.settings import CHECKOUT


@dataclass
class Lister:
    """Lists one suite of a plan, on its target."""

    plan: Plan
    benchmark: PlannedBenchmark
    placed: PlacedBenchmark
    session: str
    log: Callable[[str, str], None]

    def cases(self) -> tuple[list[PlannedCase], list[SuiteNotice]]:
        cases, notices = [], []
        for index, template in enumerate(self.benchmark.cases):
            arms = self.placed.arms(index, 0, Random(self.plan.seed))
            listings = list(map(self._listing, self._copies(arms)))
            planner = SuitePlanner(arms[0].scenario, template, listings)
            planner.plan()
            cases += planner.cases
            notices += [notice for notice in planner.notices if notice not in notices]
        return cases, notices

    def _copies(self, arms: list[Arm]) -> list[list[Arm]]:
        """The arms as they run the working tree's copy of the suite, and as they run their own."""
        scenario, params = arms[0].scenario, arms[0].params
        assert isinstance(scenario, SuiteScenario)
        if self.plan.project is None or CHECKOUT in params.folder + params.path:
            return [arms]
        inside = Path(os.path.relpath(self.plan.folder, self.plan.project.root)).as_posix()
        own = []
        for arm in arms:
            below = posixpath.normpath(posixpath.join(inside, arm.params.folder))
            moved = arm.params.model_copy(update={"folder": posixpath.join(CHECKOUT, below)})
            own.append(replace(arm, params=moved))
        return [own] if scenario.compiled else [arms, own]

    def _listing(self, arms: list[Arm]) -> Listing:
        scenario = arms[0].scenario
        collector = Collector(scenario.name, {arm.name: () for arm in arms}, 0)
        failures = Failures(scenario.name, scenario.requirements_for(arms[0].params), False)
        seconds = sum(scenario.deadline(arm.params) for arm in arms)
        workers = finding_workers(arms, plain_context(self.session))
        Supervisor(failures, collector, self.log).run(workers, seconds, Deadline(seconds, arms))
        read = TypeAdapter(list[FoundBenchmark]).validate_python
        every = {arm: read(header.notes["found"]) for arm, header in collector.headers.items()}
        return Listing(
            {arm.name: arm.params.model_dump(mode="json") for arm in arms},
            {arm: {f.name: f for f in own if f.error is None} for arm, own in every.items()},
            {arm: [f for f in own if f.error is not None] for arm, own in every.items()},
        )
