"""Tries a scenario's methods out while a spec loads."""

from collections.abc import Sequence
from numbers import Real
from typing import Any

from benchctl.api.requirement import Requirement
from benchctl.api.scenario import Process, Scenario
from benchctl.errors import BenchctlError
from benchctl.model.metrics import Metric
from benchctl.plugins.measuring_modules import borrowed_modules, module_path
from benchctl.plugins.registry import Registry
from benchctl.plugins.scenario_checks import WrongType, check_items


class CheckedScenario:
    """Wraps a scenario while a spec loads, and checks its methods' return types once."""

    def __init__(self, scenario: Scenario, registry: Registry) -> None:
        self._scenario, self._registry, self._tried = scenario, registry, False
        self.name, self.params = scenario.name, scenario.params
        self.roles, self.metrics = scenario.roles, scenario.metrics
        self.description, self.takes_turns = scenario.description, scenario.takes_turns
        self.files = scenario.files

    def metrics_for(self, params: Any) -> Sequence[Metric]:
        if not self._tried:
            with self._registry.asking(self.name, "planning"):
                _try_out(self._scenario, params)
            self._tried = True
        return self._scenario.metrics_for(params)


def _try_out(scenario: Scenario, params: Any) -> None:
    def answer(method: str) -> str:
        return f"what `{method}` of {scenario.name} returns"

    try:
        check_items(answer("metrics_for"), scenario.metrics_for(params), Metric)
        check_items(answer("requirements_for"), scenario.requirements_for(params), Requirement)
        check_items(answer("borrows"), scenario.borrows(params), str)
        check_items(answer("files"), scenario.files(params), str)
        _check(answer("seconds"), scenario.seconds(params), Real, "a number")
        _check(answer("seconds_in_turns"), scenario.seconds_in_turns(params) or 0, Real, "a number")
        _check(answer("deadline"), scenario.deadline(params), Real, "a number")
        for role in scenario.roles:
            _check(answer("process"), scenario.process(params, role), Process, "a Process")
    except WrongType as error:
        raise BenchctlError(str(error), "That is a fault of its plugin.") from error
    for module in (scenario.module, *borrowed_modules(scenario, [params])):
        module_path(module, scenario)


def _check(subject: str, value: object, kind: type, wanted: str) -> None:
    if not isinstance(value, kind):
        raise WrongType(f"{subject} must be {wanted}, not {value!r:.60}")
