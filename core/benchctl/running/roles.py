"""A benchmark's roles, each on a connected host that has what it needs."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Any

from benchctl.api.target import Target
from benchctl.hosts import Host, link_between
from benchctl.hosts.pool import HostPool
from benchctl.hosts.scenario_deployment import Deployed, deploy
from benchctl.model.plan import PlannedBenchmark
from benchctl.model.results import Facts, Link
from benchctl.plugins.registry import Registry

#: Besides a host's own: facts that are learnt later, or that decide which machine this is.
RESERVED_FACTS = frozenset(
    {"libraries", "link", "link_speed", "link_round_trip"}
    | {"device", "chip", "pooled", "hostname", "machine_id"}
)


@dataclass(frozen=True)
class PlacedRole:
    """Where one role runs."""

    target: Target
    host: Host
    deployed: Deployed


class PlacedRoles:
    def __init__(
        self,
        benchmark: PlannedBenchmark,
        folder: Path,
        registry: Registry,
        connections: HostPool,
    ) -> None:
        self.scenario = registry.scenario(benchmark.scenario)
        #: By case, then by arm.
        self.params = [
            {arm: self.scenario.params.model_validate(given) for arm, given in case.params.items()}
            for case in benchmark.cases
        ]
        self.positions: dict[str, PlacedRole] = {}
        self.facts: dict[str, Facts] = {}
        for role, url in benchmark.targets.items():
            target = registry.target(url)
            host = connections.host(target)
            every = (params for arms in self.params for params in arms.values())
            self.positions[role] = PlacedRole(
                target, host, deploy(host, self.scenario, every, folder)
            )
            self.facts[role] = _facts(role, target, host, registry)

    @property
    def on_device(self) -> bool:
        return any(position.target.device() is not None for position in self.positions.values())

    def links(self, params: Any) -> list[Link]:
        links = []
        for first, second in combinations(self.positions, 2):
            choices = self.scenario.address(params, first), self.scenario.address(params, second)
            link = link_between(self.positions[first].host, self.positions[second].host, choices)
            links.append(
                Link(
                    roles=(first, second),
                    kind=link.kind,
                    speed=link.speed,
                    round_trip=link.round_trip,
                    addresses=link.addresses,
                )
            )
        return links

    def every_link(self) -> list[Link]:
        """Cases and arms may choose different addresses."""
        every = (params for arms in self.params for params in arms.values())
        links = (link for params in every for link in self.links(params))
        return list({(link.roles, link.addresses): link for link in links}.values())

    def addresses(self, params: Any) -> dict[str, str]:
        addresses = dict.fromkeys(self.positions, "127.0.0.1")
        for link in self.links(params):
            if link.kind != "loopback" and link.addresses:
                addresses |= zip(link.roles, link.addresses, strict=True)
        return addresses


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
