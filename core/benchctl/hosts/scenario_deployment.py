"""Puts all that a scenario needs on a host."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchctl.api.scenario import Scenario
from benchctl.hosts import Host, HostPaths
from benchctl.plugins.measuring_modules import borrowed_modules, module_path


@dataclass(frozen=True)
class Deployed:
    """Where a scenario's files are on a host."""

    paths: HostPaths
    #: By dotted name, the paths of its measuring module and of those that it borrows.
    modules: dict[str, str]


def deploy(host: Host, scenario: Scenario, all_params: Iterable[Any], folder: Path) -> Deployed:
    """Deploys for all arms at once, so that they cannot get different library versions.

    Without any parameters, it is the scenario's default requirements that are deployed.
    """
    every = list(all_params)
    requirements = _union(map(scenario.requirements_for, every)) if every else scenario.requirements
    files = _union(scenario.files(params) for params in every)

    def place(module: str) -> HostPaths:
        return host.deployment.place(module_path(module, scenario), requirements, folder, files)

    names = [scenario.module, *borrowed_modules(scenario, every)]
    return Deployed(place(scenario.module), {name: place(name).module_path for name in names})


def _union(groups: Iterable[Iterable[Any]]) -> list[Any]:
    return list(dict.fromkeys(item for group in groups for item in group))
