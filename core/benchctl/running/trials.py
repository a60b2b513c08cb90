"""Runs the workers of some arms once, and gathers what they report."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from benchctl.model.plan import PlannedBenchmark, PlannedCase
from benchctl.running.arms import Arm
from benchctl.running.collector import Collector
from benchctl.running.deadlines import Deadline
from benchctl.running.failures import Failures
from benchctl.running.orders import role_workers, timing_workers
from benchctl.running.residents import Residents
from benchctl.running.servers import with_servers
from benchctl.running.supervisor import Supervisor

if TYPE_CHECKING:
    from benchctl_worker.messages import RepeatContext


def run_trials(
    benchmark: PlannedBenchmark,
    case: PlannedCase,
    arms: Sequence[Arm],
    timed: bool,
    context: RepeatContext,
    log: Callable[[str, str], None],
    residents: Residents | None = None,
) -> Collector:
    """One trial of each arm. They go to the timing engine if `timed`, and else play their roles."""
    scenario = arms[0].scenario
    declared = {arm.name: case.metrics[arm.name] for arm in arms}
    proportions = {metric.name for metric in benchmark.metrics if metric.summary == "proportion"}
    collector = Collector(scenario.name, declared, context["repeat"], proportions)
    requirements = [needed for arm in arms for needed in scenario.requirements_for(arm.params)]
    failures = Failures(scenario.name, requirements, len(arms[0].placements) > 1)
    expected = sum(scenario.seconds(arm.params) for arm in arms)
    seconds = sum(scenario.deadline(arm.params) for arm in arms)
    if stretch := context["stretch"]:
        # Each arm also waits for as long as the slowest one takes.
        seconds = len(arms) * (seconds + 20 * stretch * len(benchmark.metrics))
        expected += len(arms) * stretch
    elif context["turns"]:
        # A quick arm takes as many turns as the slowest, and then each has its stretch.
        seconds = 2 * len(arms) * max(scenario.deadline(arm.params) for arm in arms)
        expected = case.seconds
    with with_servers(arms, context, failures, collector, log) as served:
        workers = timing_workers(served, context) if timed else role_workers(served, context)
        supervisor = Supervisor(failures, collector, log, residents)
        supervisor.run(workers, expected, Deadline(seconds, arms))
    return collector
