"""Connects to a benchmark's targets, deploys to them, and learns their facts."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from random import Random

from benchctl.api.target import Target
from benchctl.hosts.deployment import deploy
from benchctl.hosts.host import Host
from benchctl.hosts.pool import HostPool
from benchctl.model.plan import PlannedBenchmark
from benchctl.model.results import Facts, Link
from benchctl.model.revisions import CHANGE
from benchctl.planning.secrets import with_variables
from benchctl.plugins.registry import Registry
from benchctl.running.arms import Arm, Placement
from benchctl.running.building import Build, Builder
from benchctl_spec.settings import CHECKOUT

#: The size of the environment moves the stack, and with it the speed of native code.
MOST_PADDING = 4096
#: Besides a host's own: facts that are learnt later, or that decide which machine this is.
RESERVED_FACTS = frozenset(
    {"libraries", "link", "link_speed", "link_round_trip"}
    | {"device", "chip", "pooled", "hostname", "machine_id"}
)


class PlacedBenchmark:
    """A benchmark's arms, each role on a connected host that has what it needs."""

    def __init__(
        self,
        benchmark: PlannedBenchmark,
        folder: Path,
        registry: Registry,
        pool: HostPool,
        builder: Builder | None = None,
    ) -> None:
        self.builder = builder
        self._built: dict[tuple[int, int], list[Arm]] = {}
        scenario = registry.scenario(benchmark.scenario)
        cases = [
            {
                arm: scenario.params.model_validate(with_variables(scenario, given))
                for arm, given in case.params.items()
            }
            for case in benchmark.cases
        ]
        every = [params for arms in cases for params in arms.values()]
        placements = {}
        #: By role.
        self.facts: dict[str, Facts] = {}
        for role, url in benchmark.targets.items():
            target = registry.target(url)
            host = pool.host(target)
            placements[role] = Placement(target, host, deploy(host, scenario, every, folder))
            self.facts[role] = _facts(role, target, host, registry)
        #: The arms of each case, the baseline first.
        self.cases = [
            [Arm(name, scenario, params, placements) for name, params in arms.items()]
            for arms in cases
        ]

    def arms(self, case: int, repeat: int, chance: Random) -> list[Arm]:
        """A case's arms for one repeat, each with its revision built if the run has revisions."""
        if self.builder is None:
            return self.cases[case]
        key = case, repeat + 1 if self.builder.project.is_seeded else 0
        if key not in self._built:
            self._built[key] = _with_builds(self.cases[case], self.builder, key[1])
        # Either can favour one revision, so each is drawn anew, and is the same for all arms.
        env = {
            "PYTHONHASHSEED": str(chance.randrange(1, 2**32)),
            "BENCHCTL_PADDING": "." * chance.randrange(MOST_PADDING),
        }
        return [replace(arm, env=env) for arm in self._built[key]]

    def links(self) -> list[Link]:
        """Those of all cases and arms, which may choose different addresses."""
        links = (link for arms in self.cases for arm in arms for link in arm.links())
        return list({(link.roles, link.addresses): link for link in links}.values())


def _with_builds(arms: list[Arm], builder: Builder, seed: int) -> list[Arm]:
    @cache
    def on(role: str, python: str) -> dict[str, Build]:
        placement = arms[0].placements[role]
        return builder.builds(placement.host, placement.paths, python, seed)

    built = []
    for arm in arms:
        every = {role: on(role, _interpreter(arm, role)) for role in arm.placements}
        own = {role: builds.get(arm.name) or builds[CHANGE] for role, builds in every.items()}
        others = [build for builds in every.values() for build in builds.values()]
        built.append(replace(arm, builds=own, all_builds=others))
    return built


def _interpreter(arm: Arm, role: str) -> str:
    """The one that a revision is built for. One within the checkout is the build's own work."""
    asked = arm.scenario.process(arm.params, role).python or ""
    return asked if CHECKOUT in asked else str(arm.process(role).python)


def _facts(role: str, target: Target, host: Host, registry: Registry) -> Facts:
    facts: Facts = {"target": target.url}
    if target.device() is None:
        facts |= host.facts
    else:
        facts |= {"device": True, "attached_to": host.facts.get("hostname")}
    if target.parallel:
        facts["pooled"] = True
    for plugin, more in registry.gather("environment", role=role, target=target):
        if not isinstance(more, Mapping):
            registry.warn(f"benchctl_environment of the plugin '{plugin}' must return a dict")
            continue
        for name, value in more.items():
            if name in facts or name in RESERVED_FACTS:
                registry.warn(f"the plugin '{plugin}' gives the fact '{name}', whose name is taken")
            else:
                is_number = isinstance(value, int | float) and abs(value) < 1e300
                facts[str(name)] = value if is_number else str(value)
    return facts
