"""Connects to a benchmark's targets, deploys to them, and learns their facts."""

from collections.abc import Mapping
from pathlib import Path

from benchctl.api.target import Target
from benchctl.hosts import Host
from benchctl.hosts.pool import HostPool
from benchctl.hosts.deployment import deploy
from benchctl.model.plan import PlannedBenchmark
from benchctl.model.results import Facts, Link
from benchctl.plugins.registry import Registry
from benchctl.running.arms import Arm, Placement

#: Besides a host's own: facts that are learnt later, or that decide which machine this is.
RESERVED_FACTS = frozenset(
    {"libraries", "link", "link_speed", "link_round_trip"}
    | {"device", "chip", "pooled", "hostname", "machine_id"}
)


class PlacedBenchmark:
    """A benchmark's arms, each role on a connected host that has what it needs."""

    def __init__(
        self, benchmark: PlannedBenchmark, folder: Path, registry: Registry, pool: HostPool
    ) -> None:
        scenario = registry.scenario(benchmark.scenario)
        cases = [
            {arm: scenario.params.model_validate(given) for arm, given in case.params.items()}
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

    def links(self) -> list[Link]:
        """Those of all cases and arms, which may choose different addresses."""
        links = (link for arms in self.cases for arm in arms for link in arm.links())
        return list({(link.roles, link.addresses): link for link in links}.values())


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
