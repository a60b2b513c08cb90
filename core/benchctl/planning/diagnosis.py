"""What can run on this machine, and how to get what is missing. Nothing is imported to find out."""

from collections.abc import Iterable, Iterator
from importlib.util import find_spec

from packaging.requirements import Requirement as PipRequirement
from packaging.tags import platform_tags

from benchctl.api.requirement import Requirement
from benchctl.api.scenario import Scenario
from benchctl.api.target import Diagnosis
from benchctl.errors import MeasureError
from benchctl.installing import quote
from benchctl.model.masked_plans import revealed, secrets_of
from benchctl.model.plan import Plan
from benchctl.planning.secrets import unset_variables
from benchctl.plugins.measuring_modules import module_path
from benchctl.plugins.registry import Registry


def diagnose_scenario(scenario: Scenario, registry: Registry) -> list[Diagnosis]:
    """With its default requirements. Particular parameters may need more."""
    found = list(_requirements(scenario.requirements))
    try:
        module_path(scenario.module, scenario)
    except MeasureError as error:
        found.append(Diagnosis(scenario.module, False, "not found", error.remedy))
    with (
        registry.guard(f"the scenario {scenario.name} failed in diagnose"),
        registry.asking(scenario.name, "diagnose"),
    ):
        found += scenario.diagnose()
    return found


def diagnose_plan(plan: Plan, registry: Registry) -> list[Diagnosis]:
    """What this machine lacks for a plan; empty if nothing. No other host is contacted."""
    remedy = "Set it in benchctl's environment."
    found = [Diagnosis(name, False, "unset or empty", remedy) for name in unset_variables(plan)]
    for benchmark in revealed(plan).benchmarks:
        scenario = registry.scenario(benchmark.scenario)
        targets = [registry.target(url) for url in benchmark.targets.values()]
        for target in targets:
            found += target.lacks()
        if any(target.is_local or target.device() is not None for target in targets):
            every = [given for case in benchmark.cases[:50] for given in case.params.values()]
            needs = (scenario.requirements_for(scenario.params.model_validate(p)) for p in every)
            found += _requirements(dict.fromkeys(need for group in needs for need in group))
        if all(target.is_local and target.device() is None for target in targets):
            found += diagnose_scenario(scenario, registry)
    found = secrets_of(plan).hide(found)
    return list(dict.fromkeys(diagnosis for diagnosis in found if not diagnosis.ok))


def _requirements(requirements: Iterable[Requirement]) -> Iterator[Diagnosis]:
    for requirement in requirements:
        parsed = PipRequirement(requirement.pip)
        if requirement.unless_tag and requirement.unless_tag in platform_tags():
            continue
        applies = parsed.marker is None or parsed.marker.evaluate()
        if applies and not find_spec(requirement.module):
            wanted = quote(f"{parsed.name}{parsed.specifier}")
            remedy = requirement.remedy or f"pip install {wanted}"
            detail = "not installed (optional)" if requirement.optional else "not installed"
            yield Diagnosis(parsed.name, requirement.optional, detail, remedy)
