"""A contract suite for scenarios. Subclass `Contract` in a pytest file, and name a spec."""

import tempfile
import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar

from benchctl.model.plan import Plan
from benchctl.model.results import Result
from benchctl.model.stopping import StoppingRule
from benchctl.planning.options import Options
from benchctl.planning.planner import make_plan
from benchctl.plugins.registry import Registry, planned_scenarios
from benchctl.running.execution import Execution
from benchctl.store import Run, Store
from benchctl.testing import isolation, processes, samples

__all__ = ["Contract"]


@dataclass(frozen=True)
class _QuickRun:
    result: Result
    run: Run
    seconds: float
    survivors: list[str]


class Contract:
    """What every scenario promises, as tests of those that a spec uses."""

    #: A path, or the name of a shipped spec. It is run with `--quick`.
    spec: ClassVar[str | Path]
    options: ClassVar[Options] = Options()
    #: The longest that the quick run may take.
    quick_seconds: ClassVar[float] = 60
    #: Declared metrics that a trial may lack, such as those that only some machines give.
    optional_metrics: ClassVar[Collection[str]] = ()

    _folder: ClassVar[tempfile.TemporaryDirectory[str]]
    #: By spec, so that a parametrised class may set one after another.
    _measured: ClassVar[dict[str, _QuickRun]]

    @classmethod
    def setup_class(cls) -> None:
        cls._folder = tempfile.TemporaryDirectory(prefix="benchctl-", ignore_cleanup_errors=True)
        cls._measured = {}

    @classmethod
    def teardown_class(cls) -> None:
        cls._folder.cleanup()

    def result(self) -> Result:
        """The result of the quick run, which all tests of the class share."""
        return self._quick_run().result

    def test_the_declaration_explains_itself(self) -> None:
        faults = []
        for _, scenario, every in planned_scenarios(self._plan(), Registry.installed()):
            if not scenario.description:
                faults.append(f"{scenario.name} has no docstring")
            fields = scenario.params.model_fields
            metrics = {m.name: m for params in every for m in scenario.metrics_for(params)}
            vague = [name for name, field in fields.items() if not field.description]
            vague += [m.name for m in metrics.values() if not (m.description or m.hidden)]
            faults += [f"'{name}' of {scenario.name} has no description" for name in vague]
        _report(faults)

    def test_declared_metrics_arrive_in_their_units(self) -> None:
        quick = self._quick_run()
        _report(list(samples.faults(quick.run, quick.result, self.optional_metrics)))

    def test_quick_mode_is_quick(self) -> None:
        advice = f"over {self.quick_seconds:g} s; make it shorter under `quick:` in the spec"
        if (planned := self._plan().seconds) > self.quick_seconds:
            _report([f"the quick run is planned to take {planned:.1f} s, {advice}"])
        if (taken := self._quick_run().seconds) > self.quick_seconds:
            _report([f"the quick run took {taken:.1f} s, {advice}"])

    def test_a_run_leaves_no_process(self) -> None:
        _report([f"a process outlived the run: {line}" for line in self._quick_run().survivors])

    def test_cancelling_cleans_up(self) -> None:
        faults = []
        plan, quick = self._plan(), self._quick_run()
        last_uses = {benchmark.scenario: at for at, benchmark in enumerate(plan.benchmarks)}
        for name, at in last_uses.items():
            # Enough repeats that the run cannot end before it is cancelled.
            alone = [plan.benchmarks[at].with_stopping(StoppingRule(1000))]
            delay = min(trial.header.seconds for trial in quick.run.trials_at((at, 0))) / 2
            with processes.watched() as survivors:
                run = processes.cancel_in_a_trial(
                    plan.model_copy(update={"benchmarks": alone}), self._store(), delay
                )
            faults += [f"a process outlived the cancelled {name}: {line}" for line in survivors]
            stored = Run(run.folder).result()
            if stored.status != "interrupted":
                faults.append(f"cancelling {name} left a run that is {stored.status}")
        _report(faults)

    def test_the_measuring_module_loads_without_benchctl(self) -> None:
        planned = planned_scenarios(self._plan(), Registry.installed())
        found = (isolation.faults(scenario, every) for _, scenario, every in planned)
        _report([fault for faults in found for fault in faults])

    def _plan(self) -> Plan:
        return make_plan(self.spec, replace(self.options, quick=True))

    def _store(self) -> Store:
        return Store(self._folder.name)

    def _quick_run(self) -> _QuickRun:
        quick = self._measured.get(str(self.spec))
        if quick is None:
            execution = Execution.start(self._plan(), self._store())
            with processes.watched() as survivors:
                started = time.monotonic()
                result = execution.finish()
                seconds = time.monotonic() - started
            quick = _QuickRun(result, execution.run, seconds, survivors)
            self._measured[str(self.spec)] = quick
        if quick.result.status == "interrupted":
            raise KeyboardInterrupt
        _report([f"{p.message}\n{p.remedy}".strip() for p in quick.result.problems])
        return quick


def _report(faults: Sequence[str]) -> None:
    __tracebackhide__ = True
    if faults:
        raise AssertionError("\n".join(dict.fromkeys(faults)))
